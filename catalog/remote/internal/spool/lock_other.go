//go:build !unix || aix || solaris

package spool

import (
	"errors"
	"os"
)

func tryLock(*os.File) bool { return false }

func openLock(string) (*os.File, error) { return nil, errors.ErrUnsupported }
