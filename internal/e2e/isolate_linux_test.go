//go:build e2e

package e2e

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// inNewNetwork starts a child in a network namespace of its own. Anyone but root
// needs a user namespace for that.
func inNewNetwork() (*syscall.SysProcAttr, error) {
	attr := dieWithParent()
	attr.Cloneflags = syscall.CLONE_NEWNET
	if os.Geteuid() != 0 {
		attr.Cloneflags |= syscall.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	return attr, nil
}

// raiseLoopback brings loopback up, since a new namespace starts with it down.
func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
