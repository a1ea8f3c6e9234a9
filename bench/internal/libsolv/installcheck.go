package libsolv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Check is what installcheck found in a Debian archive.
type Check struct {
	// Packages is how many the archive has.
	Packages int
	// Broken has the name of each that cannot be installed, sorted.
	Broken []string
	// Seconds is the CPU time of the whole process.
	Seconds float64
}

// InstallCheck checks every package of a file. installcheck reads it as Debian's
// only if it is called Packages.
func (p *Peer) InstallCheck(ctx context.Context, path string) (Check, error) {
	names, architecture, err := readPackages(path)
	if err != nil {
		return Check{}, err
	}
	child := exec.CommandContext(ctx, p.installcheck, architecture, path)
	child.Stderr = os.Stderr
	out, err := child.Output()
	check := Check{Packages: len(names)}
	for line := range strings.Lines(string(out)) {
		if id, ok := strings.CutPrefix(strings.TrimSuffix(line, ":\n"), "can't install "); ok {
			check.Broken = append(check.Broken, names[id])
		}
	}
	// Its status is 1 both for a fault and for a broken package.
	if err != nil && (child.ProcessState.ExitCode() != 1 || len(check.Broken) == 0) {
		return Check{}, fmt.Errorf("installcheck: %w", err)
	}
	slices.Sort(check.Broken)
	check.Seconds = (child.ProcessState.UserTime() + child.ProcessState.SystemTime()).Seconds()
	return check, nil
}

// readPackages returns each package's name by the NAME-VERSION.ARCHITECTURE that
// libsolv calls it, and the archive's architecture.
func readPackages(path string) (names map[string]string, architecture string, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	names, architecture = map[string]string{}, "all"
	for stanza := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
		field := func(name string) string {
			_, rest, _ := strings.Cut("\n"+stanza, "\n"+name+": ")
			value, _, _ := strings.Cut(rest, "\n")
			return strings.Clone(value)
		}
		name, arch := field("Package"), field("Architecture")
		names[name+"-"+field("Version")+"."+arch] = name
		if arch != "all" {
			architecture = arch
		}
	}
	return names, architecture, nil
}
