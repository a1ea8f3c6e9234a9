package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tenon-resolver/tenon/internal/text"
)

const groupAnnotation = "group"

// addGroup adds flags that help lists under a title of their own.
func addGroup(all *pflag.FlagSet, title string, group *pflag.FlagSet) {
	group.VisitAll(func(f *pflag.Flag) {
		f.Annotations = map[string][]string{groupAnnotation: {title}}
		all.AddFlag(f)
	})
}

// flagHelp lists a command's flags by group, in the order they were added.
func flagHelp(cmd *cobra.Command) string {
	titles, groups := []string{"Flags"}, map[string]*pflag.FlagSet{"Flags": {}}
	cmd.Flags().SortFlags = false
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		title := append(slices.Clone(f.Annotations[groupAnnotation]), "Flags")[0]
		if groups[title] == nil {
			titles, groups[title] = append(titles, title), new(pflag.FlagSet)
		}
		groups[title].AddFlag(f)
	})
	var help strings.Builder
	for _, title := range titles {
		fmt.Fprintf(&help, "\n%s:\n%s", title, groups[title].FlagUsagesWrapped(helpWidth))
	}
	return help.String()
}

const helpWidth = 100

const usageTemplate = `Usage:
  {{if .HasAvailableSubCommands}}{{.CommandPath}} COMMAND{{else}}{{.UseLine}}{{end}}
{{if .HasAvailableSubCommands}}
Commands:
{{range .Commands}}{{if .IsAvailableCommand}}  {{rpad .Name .NamePadding}} {{.Short}}
{{end}}{{end}}{{end}}{{if .HasExample}}
Examples:
{{.Example}}
{{end}}{{flagHelp .}}`

func init() {
	cobra.AddTemplateFunc("flagHelp", flagHelp)
	cobra.EnableCommandSorting = false
}

// given reports whether a flag is set, by typing or by its variable.
func given(flags *pflag.FlagSet, name string) bool {
	f := flags.Lookup(name)
	return f != nil && f.Value.String() != f.DefValue
}

// rivalWins reports whether one of a flag's rivals is set, and counts in its place.
// A flag that was typed beats one from the environment.
func rivalWins(flags *pflag.FlagSet, name string, rivals ...string) (wins bool, _ error) {
	for _, rival := range rivals {
		if given(flags, name) && given(flags, rival) && flags.Changed(name) == flags.Changed(rival) {
			return false, fmt.Errorf("%s and %s cannot be used together", spelling(flags, name), spelling(flags, rival))
		}
		wins = wins || given(flags, rival) && (!given(flags, name) || flags.Changed(rival))
	}
	return wins, nil
}

// needs refuses flags that were typed, but mean nothing without what is missing.
func needs(flags *pflag.FlagSet, missing string, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) && given(flags, name) {
			return fmt.Errorf("--%s needs %s", name, missing)
		}
	}
	return nil
}

// refuseEmpty refuses flags that were typed with no value, as by an unset shell
// variable. Going on without them would answer some other question.
func refuseEmpty(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		if flags.Changed(name) && flags.Lookup(name).Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}

// spelling names a flag as the user set it.
func spelling(flags *pflag.FlagSet, name string) string {
	if flags.Changed(name) {
		return "--" + name
	}
	return variableFor(name)
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) register(cmd *cobra.Command, name, shorthand, usage string, allowed ...string) {
	c.allowed = allowed
	cmd.Flags().VarP(c, name, shorthand, usage+": "+text.List(allowed, "or", len(allowed)))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)))
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "string" }

func (c *choice) Set(value string) error {
	if value = strings.ToLower(value); !slices.Contains(c.allowed, value) {
		return fmt.Errorf("it must be %s", text.List(c.allowed, "or", len(c.allowed)))
	}
	c.value = value
	return nil
}

// arguments accepts from least to most arguments.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least {
			return fmt.Errorf("an argument is missing; usage: %s", cmd.UseLine())
		}
		if len(args) > most {
			return fmt.Errorf("unexpected argument %q; usage: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}
