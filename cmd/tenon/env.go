package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// variableFor names a flag's environment variable: TENON_CACHE_DIR for cache-dir.
func variableFor(flag string) string {
	return "TENON_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// readEnvironment sets each flag that was not typed from its variable, unless
// that is empty. A repeatable flag takes a list, split at commas and line ends.
// Afterwards a flag's Changed still means that it was typed.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		value := os.Getenv(variableFor(f.Name))
		if err != nil || f.Changed || value == "" || f.Annotations[cobra.FlagSetByCobraAnnotation] != nil {
			return
		}
		values := []string{value}
		if _, repeatable := f.Value.(pflag.SliceValue); repeatable {
			values = strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == '\n' })
		}
		for _, v := range values {
			if v = strings.TrimSpace(v); v == "" {
				continue
			}
			if cause := f.Value.Set(v); cause != nil {
				err = fmt.Errorf("invalid value %q in %s: %w", v, variableFor(f.Name), cause)
				return
			}
		}
	})
	return err
}
