package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// requestFlags make a ResolveRequest, or add to the one in a file.
type requestFlags struct {
	file                    string
	from, channel, bundle   string
	values, sharedValues    []string
	removes                 []string
	upgradeAll              bool
	via, needs              []string
	anyChannel, ignoreEdges bool
	installer, explain      choice
	search                  []string
	maxHops                 uint32
	dependencies            choice
	intents, prefer, forbid []string
	cluster                 clusterFlags
}

func (r *requestFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&r.file, "file", "f", "", "read a request from a JSON or YAML `FILE`, or - for standard input")
	flags.StringSliceVar(&r.removes, "remove", nil, "remove this `PACKAGE` (repeatable)")
	flags.BoolVar(&r.upgradeAll, "upgrade-all", false, "also ask for all that is installed")
	flags.StringVar(&r.channel, "channel", "", "take the packages from this `CHANNEL`")
	flags.StringVar(&r.from, "from", "", "take the packages from this `CATALOG`")
	flags.StringVar(&r.bundle, "bundle", "", "accept only the bundle of this `NAME`")
	flags.StringSliceVar(&r.via, "via", nil, "let upgrades also take the edges of this `CHANNEL` (repeatable)")
	flags.BoolVar(&r.anyChannel, "any-channel", false, "let upgrades take the edges of every channel")
	flags.BoolVar(&r.ignoreEdges, "ignore-edges", false, "move the packages in one hop, even to a lower version")
	flags.StringArrayVar(&r.needs, "needs", nil, "make the packages need a `TARGET`: PACKAGE[@RANGE] or group/version/Kind (repeatable)")
	r.registerInstaller(cmd)
	r.explain.register(cmd, "explain", "", "work out explanations for `WHICH` packages that fall short", "all", "blocked", "none")
	flags.StringSliceVar(&r.values, "values", nil, "configure the packages with a values `FILE` (repeatable; the last wins)")
	flags.StringSliceVar(&r.sharedValues, "shared-values", nil, "configure every install and dependency with a values `FILE`, less what its schema forbids (repeatable)")
	flags.StringSliceVar(&r.intents, "intent", nil, "override how much a package, API group or API is needed, as `TARGET=INTENT`: required, recommended, optional or suggested (repeatable)")
	r.dependencies.register(cmd, "dependencies", "", "the `MODE` for dependencies", "install", "check", "report")
	flags.StringSliceVar(&r.prefer, "prefer", nil, "try this `PACKAGE` first for a dependency (repeatable)")
	flags.StringSliceVar(&r.forbid, "forbid", nil, "never add this `PACKAGE` (repeatable)")
	flags.Uint32Var(&r.maxHops, "max-hops", 0, "plan at most `N` hops of an upgrade (default: all)")
	flags.StringSliceVar(&r.search, "search", nil, "search only this `CATALOG` (repeatable, best first)")
	r.cluster.register(flags)
}

func (r *requestFlags) registerInstaller(cmd *cobra.Command) {
	r.installer.register(cmd, "installer", "", "keep to the rules of this `INSTALLER`", "olm-v0", "olm-v1", "none")
}

func (r *requestFlags) build(cmd *cobra.Command, args []string, format string) (*tenonv1.ResolveRequest, error) {
	in := &inputs{stdin: cmd.InOrStdin()}
	req := &tenonv1.ResolveRequest{}
	if r.file != "" {
		if err := in.decode(r.file, req); err != nil {
			return nil, err
		}
	}
	var liveOnly []string
	if !isOLMFormat(format) {
		liveOnly = append(liveOnly, "namespace", "catalog-source")
	}
	facts, err := r.cluster.read(cmd, in, liveOnly...)
	if err != nil {
		return nil, err
	}
	req.Cluster = overlay(req.Cluster, facts)
	req.Removes = append(req.Removes, r.removes...)
	if len(r.search) > 0 {
		req.Catalogs = r.search
	}
	layers, err := readLayers(slices.Concat(r.sharedValues, r.values), in)
	if err != nil {
		return nil, err
	}
	req.SharedConfig = append(req.SharedConfig, layers[:len(r.sharedValues)]...)
	if err := r.addInstalls(req, args, layers[len(r.sharedValues):]); err != nil {
		return nil, err
	}
	if err := r.addPolicy(req, cmd.Flags().Changed("max-hops")); err != nil {
		return nil, err
	}
	if r.upgradeAll {
		if req.Cluster == nil {
			return nil, errors.New("--upgrade-all needs to know what is installed: add --cluster, --objects, --live or --kubeconfig")
		}
		askForAll(req)
	}
	if r.file == "" && req.Cluster == nil && len(req.Installs)+len(req.Removes) == 0 {
		return nil, errors.New("name a package to resolve, or a request with -f; 'tenon catalog packages' lists the packages")
	}
	if err := r.cluster.complete(req, r.upgradeAll); err != nil {
		return nil, err
	}
	return req, checkSize("the request", req)
}

// addInstalls adds the arguments. The flags of an install apply to each of
// them or, without arguments, to the file's only install.
func (r *requestFlags) addInstalls(req *tenonv1.ResolveRequest, args []string, layers []*tenonv1.ConfigLayer) error {
	var named []*tenonv1.Install
	for _, arg := range args {
		name, versions, hasRange := strings.Cut(arg, "@")
		if name == "" || hasRange && versions == "" {
			return fmt.Errorf("%q is not PACKAGE or PACKAGE@RANGE", arg)
		}
		named = append(named, &tenonv1.Install{Package: name, VersionRange: versions})
	}
	req.Installs = append(req.Installs, named...)
	if len(req.Installs) == 1 {
		named = req.Installs
	}
	if len(named) == 0 && (r.from+r.channel+r.bundle != "" || len(r.values)+len(r.needs) > 0 || r.ignoreEdges) {
		return errors.New("--channel, --from, --bundle, --values, --needs and --ignore-edges need a package to apply to: name one as an argument")
	}
	if len(named) > 1 && r.bundle != "" {
		return errors.New("--bundle needs exactly one package")
	}
	needs, err := parseNeeds(r.needs)
	if err != nil {
		return err
	}
	for _, install := range named {
		if r.ignoreEdges {
			install.Edges = tenonv1.Edges_EDGES_IGNORE
		}
		install.Constraints = append(install.Constraints, needs...)
		install.Catalog = cmp.Or(r.from, install.Catalog)
		install.Channel = cmp.Or(r.channel, install.Channel)
		install.Bundle = cmp.Or(r.bundle, install.Bundle)
		install.Config = append(install.Config, layers...)
	}
	return nil
}

// readLayers makes a layer of each values file, named by its path.
func readLayers(paths []string, in *inputs) ([]*tenonv1.ConfigLayer, error) {
	var layers []*tenonv1.ConfigLayer
	uses := map[string]int{}
	for _, path := range paths {
		data, err := in.read(path)
		if err != nil {
			return nil, err
		}
		layer := &tenonv1.ConfigLayer{Name: inputName(path)}
		if layer.Values, err = decode.Values(layer.Name, data); err != nil {
			return nil, err
		}
		// Helm takes a file twice, but two layers may not share a name.
		if uses[path]++; uses[path] > 1 {
			layer.Name += fmt.Sprintf(" (%d)", uses[path])
		}
		layers = append(layers, layer)
	}
	return layers, nil
}

// askForAll is --upgrade-all. Where the cluster requests nothing, the order of its
// list is the packages' priority, which UPGRADES_ALL would replace with that of their names.
func askForAll(req *tenonv1.ResolveRequest) {
	req.Policy.Upgrades = tenonv1.Upgrades_UPGRADES_ALL
	if len(req.Cluster.Requested) > 0 {
		return
	}
	for _, installed := range req.Cluster.Installed {
		req.Cluster.Requested = append(req.Cluster.Requested, &tenonv1.Install{Package: installed.Package})
	}
}

func (r *requestFlags) addPolicy(req *tenonv1.ResolveRequest, typedHops bool) error {
	policy := cmp.Or(req.Policy, &tenonv1.Policy{})
	req.Policy = policy
	if typedHops || r.maxHops > 0 {
		policy.MaxHops = r.maxHops
	}
	if mode := r.dependencies.value; mode != "" {
		policy.Dependencies = tenonv1.DependencyMode(tenonv1.DependencyMode_value["DEPENDENCY_MODE_"+strings.ToUpper(mode)])
	}
	if name := r.installer.value; name != "" {
		policy.Installer = tenonv1.Installer(tenonv1.Installer_value["INSTALLER_"+strings.ToUpper(strings.ReplaceAll(name, "-", "_"))])
	}
	if which := r.explain.value; which != "" {
		req.Explain = tenonv1.Explain(tenonv1.Explain_value["EXPLAIN_"+strings.ToUpper(which)])
	}
	if policy.Via = append(policy.Via, r.via...); r.anyChannel {
		policy.Via = []string{"*"}
	}
	policy.Prefer = append(r.prefer, policy.Prefer...)
	policy.Forbid = append(policy.Forbid, r.forbid...)
	for _, flag := range r.intents {
		overrides, err := parseIntent(flag)
		if err != nil {
			return err
		}
		policy.Intents = append(policy.Intents, overrides...)
	}
	return nil
}
