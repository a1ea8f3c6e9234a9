package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tenon-resolver/tenon/bench/internal/workload"
)

// sizes say how much work a run does.
type sizes struct {
	packages int           // in a generated catalog
	singles  int           // one-package requests
	several  int           // requests of 2 to 20 packages
	large    int           // packages in the large request
	upgrades int           // upgrades checked against OLM
	scaled   int           // requests timed on the multiplied catalog
	clusters int           // in the fleet
	trials   int           // of anything that is one piece of work
	window   time.Duration // the least over which CPU time is averaged
	traffic  time.Duration // of each trial over gRPC

	values      int           // in the largest request of the overload
	burst       int           // calls at once, of its lightest kind
	overloading time.Duration // at capacity, and again beyond it
}

var (
	fullSizes = sizes{
		packages: 330, singles: 101, several: 11, large: 200, upgrades: 20, scaled: 9, clusters: 10_000,
		trials: 5, window: 50 * time.Millisecond, traffic: time.Second,
		values: 25_000, burst: 500, overloading: 25 * time.Second,
	}
	smallSizes = sizes{
		packages: 40, singles: 9, several: 3, large: 25, upgrades: 5, scaled: 3, clusters: 100,
		trials: 1, window: time.Millisecond, traffic: 100 * time.Millisecond,
		values: 1000, burst: 16, overloading: 200 * time.Millisecond,
	}
)

type options struct {
	sizes
	catalog, yamlCatalog, answers string
	debian, conda                 string
	rows, families, desktops      []string
	peers, small                  bool
	seed                          uint64
	olmLimit                      time.Duration
	out, docs                     string
	cpuProfile, memProfile        string
	// command repeats the run, with the paths of its inputs cut to their last part.
	command string
}

func parseOptions(args []string) (options, error) {
	var rowNames, familyNames []string
	for _, s := range sections {
		rowNames = append(rowNames, s.name)
	}
	for _, f := range workload.Families {
		familyNames = append(familyNames, f.Name)
	}

	var o options
	flags := flag.NewFlagSet("tenon-bench", flag.ExitOnError)
	flags.StringVar(&o.catalog, "catalog", "", "`folder` of a file-based catalog (default: a generated one)")
	flags.StringVar(&o.yamlCatalog, "yaml", "", "`folder` of a catalog in YAML, only loaded (default: a generated one)")
	flags.StringVar(&o.answers, "answers", "", "`file` of OLM's recorded answers on -catalog, checked first")
	flags.StringVar(&o.debian, "debian", "", "`folder` with a Debian archive's Packages, and a catalog.json that means the same")
	desktops := flags.String("desktops", "gnome,kde-full", "the packages of -debian that the desktops row installs")
	flags.StringVar(&o.conda, "conda", "", "`folder` with a conda channel's repodata.json, a catalog.json that means the same, and requests.tsv")
	rows := flags.String("rows", strings.Join(rowNames, ","), "the rows to run")
	families := flags.String("families", strings.Join(familyNames, ","), "the families that the solve row runs")
	flags.BoolVar(&o.peers, "peers", true, "run OLM, deppy, libsolv and declcfg too")
	flags.BoolVar(&o.small, "small", false, "do little of everything, to check the harness; the times mean nothing")
	singles := flags.Int("singles", fullSizes.singles, "how many one-package requests to sample")
	several := flags.Int("several", fullSizes.several, "how many requests of 2 to 20 packages to sample")
	trials := flags.Int("trials", fullSizes.trials, "how often to time a row that is one piece of work")
	flags.Uint64Var(&o.seed, "seed", 1, "seed of the samples and the generated catalog")
	flags.DurationVar(&o.olmLimit, "olm-limit", 200*time.Second, "when to stop OLM on one request")
	flags.StringVar(&o.out, "out", filepath.Join("bin", "bench"), "`folder` for performance.md and performance.svg")
	flags.StringVar(&o.docs, "docs", "", "Markdown `page` to write the results into, with the chart beside it")
	flags.StringVar(&o.cpuProfile, "cpuprofile", "", "write a CPU profile to `file`")
	flags.StringVar(&o.memProfile, "memprofile", "", "write a profile of allocations to `file`")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		return o, fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	}

	o.sizes = fullSizes
	if o.small {
		o.sizes = smallSizes
	}
	var given []string
	flags.Visit(func(f *flag.Flag) {
		value := f.Value.String()
		switch f.Name {
		case "out", "docs":
			return
		case "catalog", "yaml", "answers", "debian", "conda", "cpuprofile", "memprofile":
			value = filepath.Base(value)
		case "singles":
			o.singles = *singles
		case "several":
			o.several = *several
		case "trials":
			o.trials = *trials
		}
		given = append(given, "-"+f.Name+"="+value)
	})
	o.command = "make bench"
	if len(given) > 0 {
		o.command += ` BENCHFLAGS="` + strings.Join(given, " ") + `"`
	}
	o.rows, o.families, o.desktops = strings.Split(*rows, ","), strings.Split(*families, ","), strings.Split(*desktops, ",")
	return o, errors.Join(among("-rows", o.rows, rowNames), among("-families", o.families, familyNames), o.validate())
}

func among(flagName string, given, known []string) error {
	for _, name := range given {
		if !slices.Contains(known, name) {
			return fmt.Errorf("%s: %q is not one of %s", flagName, name, strings.Join(known, ", "))
		}
	}
	return nil
}

// validate finds at the start what would otherwise fail minutes into a run.
func (o options) validate() error {
	switch {
	case o.singles < 1 || o.several < 1 || o.trials < 1 || o.olmLimit <= 0:
		return errors.New("-singles, -several, -trials and -olm-limit must be positive")
	case o.answers != "" && o.catalog == "":
		return errors.New("-answers needs the -catalog that they were recorded on")
	case o.docs != "" && (o.small || !o.peers || o.cpuProfile != "" || o.memProfile != ""):
		return errors.New("-docs publishes the figures, so it cannot go with -small, -peers=false or a profile")
	}
	for _, dir := range []string{o.catalog, o.yamlCatalog, o.debian, o.conda} {
		if dir == "" {
			continue
		}
		if _, err := os.ReadDir(dir); err != nil {
			return fmt.Errorf("-catalog, -yaml, -debian and -conda take a folder: %w", err)
		}
	}
	if o.docs != "" {
		_, err := splicedPage(o.docs, "")
		return err
	}
	return nil
}
