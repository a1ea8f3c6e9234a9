package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/catalog/remote"
	"github.com/tenon-resolver/tenon/cmd/tenon/internal/demo"
)

// catalogFlags say which catalogs to load, and how.
type catalogFlags struct {
	refs    []string
	options remote.Options
}

func (c *catalogFlags) register(all *pflag.FlagSet) {
	flags := new(pflag.FlagSet)
	defer addGroup(all, "Catalog flags", flags)
	flags.StringArrayVar(&c.refs, "catalog", nil, "load a catalog, as `NAME=REF`: a path, or an oci://, grpc:// or https:// address (repeatable, best first)")
	flags.StringVar(&c.options.CacheDir, "cache-dir", "", "keep downloaded catalogs under `DIR` (default: the temporary folder)")
	flags.StringVar(&c.options.CAFile, "catalog-ca", "", "also trust the authorities in this PEM `FILE` when downloading")
	flags.DurationVar(&c.options.Timeout, "catalog-timeout", 0, "give up on a download after this long (default 10m)")
	flags.Int64Var(&c.options.MaxBytes, "catalog-max-bytes", 0, "refuse a download that unpacks to more than `N` bytes (default 4 GiB)")
}

// sources returns the catalogs that were named, or else the demo. It loads
// nothing. The caller closes those that are an io.Closer.
func (c *catalogFlags) sources() ([]catalog.Source, error) {
	if len(c.refs) == 0 {
		return []catalog.Source{demo.Source()}, nil
	}
	var sources []catalog.Source
	for i, flag := range c.refs {
		name, ref, _ := strings.Cut(flag, "=")
		// The value is not repeated: an address may hold a password.
		if name == "" || ref == "" || strings.Contains(name, "://") {
			return nil, fmt.Errorf("--catalog number %d is not NAME=REF, as in --catalog main=./catalog", i+1)
		}
		if slices.ContainsFunc(sources, func(s catalog.Source) bool { return s.Name() == name }) {
			return nil, fmt.Errorf("--catalog: two catalogs are named %q", name)
		}
		source, err := remote.NewSource(name, expandHome(ref), c.options)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// expandHome expands the ~ that most shells leave alone after an equals sign.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}
