// Command example-installer is the smallest real install controller: it makes
// one namespace match a request, with plans from a tenon server.
//
//	example-installer --server localhost:50051 --namespace operators -f request.yaml
//
// It is written to be read, starting at loop.go, beside docs/controllers.md.
// It imports only public packages, so it can be copied into another module.
// It exits with 0 when all is met, 1 when something is blocked, and 2 on failure.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
	"github.com/tenon-resolver/tenon/resolver/cluster"
)

type options struct {
	cluster             cluster.Options
	kubeconfig, context string
	file, server        string
	ca, cert, certKey   string
	timeout             time.Duration
}

func main() {
	var opts options
	flag.StringVar(&opts.file, "f", "", "the request: a JSON or YAML `file` with installs, removes and policy")
	flag.StringVar(&opts.server, "server", "", "the `address` of a tenon server")
	flag.StringVar(&opts.ca, "tls-ca", "", "use TLS, and trust the CA in this `file`")
	flag.StringVar(&opts.cert, "tls-cert", "", "use TLS, with the client certificate in this `file`")
	flag.StringVar(&opts.certKey, "tls-key", "", "the `file` with that certificate's key")
	flag.StringVar(&opts.cluster.Namespace, "namespace", "", "the `namespace` to install into; created if missing")
	flag.StringVar(&opts.kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default: as kubectl)")
	flag.StringVar(&opts.context, "context", "", "the kubeconfig's `context`")
	flag.Func("ignore-group", "an API `group` to go on without if it cannot be read; repeatable", func(group string) error {
		opts.cluster.IgnoreGroups = append(opts.cluster.IgnoreGroups, group)
		return nil
	})
	flag.DurationVar(&opts.timeout, "timeout", 10*time.Minute, "give up after this long; the next run resumes")
	flag.Parse()
	if opts.file == "" || opts.server == "" || opts.cluster.Namespace == "" || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "usage: example-installer --server ADDRESS --namespace NAMESPACE -f FILE")
		flag.PrintDefaults()
		os.Exit(2)
	}

	// No signal is handled: it is safe to die at any moment.
	outcome, err := run(opts)
	if err != nil {
		slog.Error("failed", "error", err)
		os.Exit(2)
	}
	slog.Info("converged", "outcome", outcome)
	if outcome != tenonv1.Outcome_OUTCOME_COMPLETE {
		os.Exit(1)
	}
}

func run(opts options) (tenonv1.Outcome, error) {
	wanted, err := readRequest(opts.file)
	if err != nil {
		return 0, err
	}
	conn, err := dial(opts)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	in, err := newInstaller(conn, opts)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), opts.timeout)
	defer cancel()
	return in.converge(ctx, wanted)
}

// readRequest reads what is wanted, and refuses what would go unheeded.
func readRequest(file string) (*tenonv1.ResolveRequest, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	wanted, err := resolver.ReadRequest(file, data)
	if err != nil {
		return nil, err
	}
	configured := func(install *tenonv1.Install) bool { return len(install.Config) > 0 }
	switch c := wanted.Cluster; {
	case len(wanted.SharedConfig) > 0 || slices.ContainsFunc(wanted.Installs, configured):
		err = errors.New("config: this installer applies plain manifests, which take no configuration")
	case c != nil && !proto.Equal(c, &tenonv1.Cluster{Labels: c.Labels, UnbackedApis: c.UnbackedApis}):
		err = errors.New("cluster: give only labels and unbackedApis; the rest is read from the cluster")
	default:
		return wanted, nil
	}
	return nil, fmt.Errorf("%s: %w", file, err)
}
