// Command tenon plans what to install on Kubernetes clusters, in process or
// through a tenon server.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	"github.com/tenon-resolver/tenon/internal/text"
)

// exitStatus, as an error, ends a command whose output has said all there is to say.
type exitStatus int

const (
	exitMet    exitStatus = 0 // all that was asked is met
	exitUnmet  exitStatus = 1 // a plan is not complete, or something is unsatisfiable or uninstallable
	exitFailed exitStatus = 2 // bad input, or a failure
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	os.Exit(int(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)))
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) exitStatus {
	if at := slices.IndexFunc(args, func(arg string) bool { return !utf8.ValidString(arg) }); at >= 0 {
		printMessage(stderr, fmt.Sprintf("the argument %q is not UTF-8", args[at]))
		return exitFailed
	}
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // given nil, cobra would read os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	root.InitDefaultCompletionCmd(args...)
	for _, cmd := range root.Commands() {
		if cmd.HasSubCommands() {
			refuseUnknownSubcommands(cmd)
		}
	}

	var exit exitStatus
	if err := root.ExecuteContext(ctx); err != nil && !errors.As(err, &exit) {
		printMessage(stderr, sentence(err))
		return exitFailed
	}
	return exit
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "tenon",
		Short: "Plan what to install on Kubernetes clusters",
		Long: `tenon plans what to install on Kubernetes clusters: operators, add-ons and charts.

Commands read the catalogs that --catalog names, or ask the server that --server
names. With neither they use a small demo catalog. Every flag can also be set in
the environment: --cache-dir as TENON_CACHE_DIR.

Exit status: 0 all is met; 1 something is not; 2 bad input or a failure.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		// Cobra runs only the nearest such hook, so no other command may have one.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := refuseEmpty(cmd.Flags(), "file", "cluster", "kubeconfig", "context", "objects", "kubernetes-version", "openshift-version", "baseline", "server"); err != nil {
				return err
			}
			return readEnvironment(cmd.Flags())
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.SetUsageTemplate(usageTemplate)
	root.AddCommand(
		newStatusCommand(),
		newResolveCommand(),
		newUpgradeClusterCommand(),
		newBatchCommand(),
		newSolveCommand(),
		newCheckCommand(),
		newMirrorCommand(),
		newCatalogCommand(),
		newClusterCommand(),
		newServeCommand(),
		newVersionCommand(),
	)
	return root
}

// refuseUnknownSubcommands stops cobra from answering them with help and status 0.
func refuseUnknownSubcommands(group *cobra.Command) {
	group.Args = cobra.ArbitraryArgs
	group.FParseErrWhitelist.UnknownFlags = true // they are the subcommand's
	group.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		var known []string
		for _, sub := range cmd.Commands() {
			known = append(known, sub.Name())
		}
		return fmt.Errorf("unknown command %q: '%s' has %s", args[0], cmd.CommandPath(), text.List(known, "and", len(known)))
	}
}

// sentence returns an error's words, without gRPC's framing.
func sentence(err error) string {
	if s, ok := err.(interface{ GRPCStatus() *status.Status }); ok {
		return s.GRPCStatus().Message()
	}
	return err.Error()
}

// printMessage writes an error or a note, whose text may come from a catalog or a request.
func printMessage(stderr io.Writer, message string) {
	fmt.Fprintln(stderr, "tenon:", render.Lines(message))
}
