package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/olm"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// olmFormats print OLM's objects. A format may imply an installer, which --installer calls flag.
var olmFormats = map[string]struct {
	write     func(io.Writer, *tenonv1.ResolveRequest, *tenonv1.ResolveResponse, olm.Options) (olm.Result, error)
	installer tenonv1.Installer
	flag      string
}{
	formatSubscriptions:     {olm.Subscriptions, tenonv1.Installer_INSTALLER_OLM_V0, "olm-v0"},
	formatClusterExtensions: {olm.ClusterExtensions, tenonv1.Installer_INSTALLER_OLM_V1, "olm-v1"},
	formatInstallPlan:       {write: olm.InstallPlans},
}

// isOLMFormat reports whether a format prints OLM's objects. Those have a
// namespace and sources even where no cluster is read.
func isOLMFormat(format string) bool { return olmFormats[format].write != nil }

// olmFlags say what OLM's objects need beside a plan.
type olmFlags struct {
	operatorGroup  bool
	serviceAccount string
}

func (o *olmFlags) register(flags *pflag.FlagSet) {
	flags.BoolVar(&o.operatorGroup, "operator-group", false, "with -o subscriptions, add an OperatorGroup (default: if the cluster shows none)")
	flags.StringVar(&o.serviceAccount, "service-account", "", "with -o clusterextensions, the `NAME` of their ServiceAccount, for releases of OLM v1 that need one")
}

// check refuses flags that do not suit the format.
func (o *olmFlags) check(flags *pflag.FlagSet, format string) error {
	for _, only := range [][2]string{{"operator-group", formatSubscriptions}, {"service-account", formatClusterExtensions}} {
		if err := needs(flags, "-o "+only[1], only[0]); err != nil && format != only[1] {
			return err
		}
	}
	installer := olmFormats[format].flag
	if installer == "" {
		return nil
	}
	namespace := flags.Lookup("namespace").Value.String()
	if namespace == "" {
		return fmt.Errorf("-o %s needs --namespace, to say where the packages are installed", format)
	}
	if faults := validation.IsDNS1123Label(namespace); len(faults) > 0 {
		return fmt.Errorf("--namespace %q is not a namespace's name: %s", namespace, strings.Join(faults, "; "))
	}
	if faults := validation.IsDNS1123Subdomain(o.serviceAccount); o.serviceAccount != "" && len(faults) > 0 {
		return fmt.Errorf("--service-account %q is not a ServiceAccount's name: %s", o.serviceAccount, strings.Join(faults, "; "))
	}
	if flags.Changed("installer") && flags.Lookup("installer").Value.String() != installer {
		return fmt.Errorf("-o %s is for %s: leave out --installer", format, installer)
	}
	return nil
}

// show prints a plan as OLM's objects, and names on standard error what they lack.
func (o *olmFlags) show(ctx context.Context, cmd *cobra.Command, svc service, format string, cluster *clusterFlags, req *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse) error {
	sources, err := parseCatalogSources(cluster.live.sources)
	if err != nil {
		return err
	}
	for _, source := range sources {
		if err := source.Check(); err != nil && format != formatInstallPlan {
			return fmt.Errorf("--catalog-source: %w", err)
		}
	}
	opts := olm.Options{
		Namespace: cluster.live.options.Namespace, ServiceAccount: o.serviceAccount,
		Sources: olm.NewSources(sources, cluster.scope.Requesters, req.Cluster), Existing: cluster.scope.Requesters,
		Package: func(req *tenonv1.GetPackageRequest) (*tenonv1.GetPackageResponse, error) {
			return svc.GetPackage(ctx, req)
		},
		Manifests: func(req *tenonv1.GetManifestsRequest, send func(*tenonv1.GetManifestsResponse) error) error {
			return svc.GetManifests(ctx, req, send)
		},
	}
	if format == formatSubscriptions && (o.operatorGroup || cluster.scope.NoOperatorGroup) {
		opts.OperatorGroup = opts.Namespace
	}
	result, err := olmFormats[format].write(cmd.OutOrStdout(), req, resp, opts)
	if err != nil {
		return err
	}
	for _, note := range append(result.Notes, opts.Sources.Guesses()...) {
		printMessage(cmd.ErrOrStderr(), note)
	}
	return unmetIf(result.LacksSteps)
}

// parseCatalogSources reads the values of --catalog-source.
func parseCatalogSources(values []string) (sources []olm.Source, err error) {
	for _, value := range values {
		ref, catalog, _ := strings.Cut(value, "=")
		namespace, name, qualified := strings.Cut(ref, "/")
		if !qualified {
			namespace, name = "", ref
		}
		if name == "" || catalog == "" || qualified && namespace == "" || strings.Contains(name, "/") {
			return nil, fmt.Errorf("--catalog-source %q is not SOURCE=NAME or NAMESPACE/SOURCE=NAME", value)
		}
		sources = append(sources, olm.Source{Catalog: catalog, Namespace: namespace, Name: name})
	}
	return sources, nil
}
