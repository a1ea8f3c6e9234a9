//go:build e2e

package e2e

import "syscall"

// dieWithParent ends a child even if the tests crash or time out.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
