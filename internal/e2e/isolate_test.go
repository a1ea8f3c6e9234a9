//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
)

// OLM's controllers listen on every interface, with no flag against it. So the
// test binary runs itself again, in a network namespace that has only loopback.

// isolatedVariable marks that second run. It holds the folder of the built programs.
const isolatedVariable = "TENON_E2E_PROGRAMS"

// isolated returns a command that runs this binary in a new network namespace.
func isolated(programs string, args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := command(context.Background(), self, args...)
	cmd.Env = append(os.Environ(), isolatedVariable+"="+programs)
	cmd.SysProcAttr, err = inNewNetwork()
	return cmd, err
}

// tryIsolation returns why no network namespace can be made, or nil.
func tryIsolation() error {
	cmd, err := isolated("") // with no programs, it only enters the namespace
	if err != nil {
		return err
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot make a network namespace: %w %s", err, output)
	}
	return nil
}

// checkIsolated fails if any interface but loopback is up.
func checkIsolated() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the interface %s is up, and OLM would listen on it", i.Name)
		}
	}
	return err
}
