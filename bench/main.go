// Command bench times tenon and its peers on the same work, after checking that
// they agree. Run it with `make bench`; docs/performance.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/tenon-resolver/tenon/bench/internal/olm"
)

// sections are what -rows chooses from, in the order that they run. Each adds
// one or more rows to the table, but the first, which only checks answers.
var sections = []struct {
	name string
	run  func(*harness, context.Context) error
}{
	{"upgrades", (*harness).checkUpgrades},
	{"one", (*harness).onePackage},
	{"several", (*harness).severalPackages},
	{"large", (*harness).largeRequest},
	{"solve", (*harness).solveFamilies},
	{"operators", (*harness).operatorsAgainstLibsolv},
	{"debian", (*harness).checkDebian},
	{"desktops", (*harness).installDesktops},
	{"broken", (*harness).explainBroken},
	{"conda", (*harness).condaRequests},
	{"conda-worst", (*harness).worstCondaRequest},
	{"load", (*harness).loadCatalogs},
	{"grpc", (*harness).throughput},
	{"overload", (*harness).overload},
	{"fleet", (*harness).fleet},
	{"scale", (*harness).scale},
}

func main() {
	var err error
	if catalogDir := os.Getenv(replicaVariable); catalogDir != "" {
		err = runReplica(catalogDir)
	} else if olm.IsChild() {
		err = olm.RunChild(context.Background())
	} else {
		err = run(os.Args[1:])
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(args []string) (err error) {
	opts, err := parseOptions(args)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	h, err := newHarness(opts)
	if err != nil {
		return err
	}
	defer h.close()
	stopProfiles, err := startProfiles(opts.cpuProfile, opts.memProfile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stopProfiles()) }()

	if err := h.checkRecorded(ctx); err != nil {
		return err
	}
	began := time.Now()
	for _, s := range sections {
		if !slices.Contains(opts.rows, s.name) {
			continue
		}
		fmt.Fprintf(os.Stderr, "[%s] %s\n", time.Since(began).Round(time.Second), s.name)
		if err := s.run(h, ctx); errors.Is(err, errSkipped) {
			h.note("The row `%s` was %v.", s.name, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return h.publish()
}
