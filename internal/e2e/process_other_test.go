//go:build e2e && !linux

package e2e

import "syscall"

// dieWithParent needs Linux. Elsewhere a child outlives tests that crash.
func dieWithParent() *syscall.SysProcAttr { return nil }
