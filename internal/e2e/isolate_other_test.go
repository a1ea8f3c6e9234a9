//go:build e2e && !linux

package e2e

import (
	"errors"
	"syscall"
)

var errNeedsLinux = errors.New("network namespaces need Linux")

func inNewNetwork() (*syscall.SysProcAttr, error) { return nil, errNeedsLinux }

func raiseLoopback() error { return errNeedsLinux }
