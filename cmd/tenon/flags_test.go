package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestEveryFlagIsDocumented(t *testing.T) {
	var docs string
	for _, page := range []string{"cli.md", "operating.md", "mirroring.md"} {
		data, err := os.ReadFile(filepath.Join(repository, "docs", page))
		if err != nil {
			t.Fatal(err)
		}
		docs += string(data)
	}
	for commands := []*cobra.Command{newRootCommand()}; len(commands) > 0; commands = append(commands[1:], commands[0].Commands()...) {
		commands[0].Flags().VisitAll(func(f *pflag.Flag) {
			if !regexp.MustCompile("--" + f.Name + `[^-\w]`).MatchString(docs) {
				t.Errorf("the docs do not mention %s --%s", commands[0].CommandPath(), f.Name)
			}
		})
	}
}
