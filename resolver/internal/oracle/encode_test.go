package oracle

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing/fstest"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

const apiGroup = "x.io"

func kindOf(api string) string { return strings.TrimSuffix(api, "2") }

func versionOf(api string) string { return "v" + cmp.Or(strings.TrimPrefix(api, kindOf(api)), "1") }

func apiName(api string) string { return apiGroup + "/" + versionOf(api) + "/" + kindOf(api) }

func word(enum fmt.Stringer) string {
	return strings.ToLower(enum.String()[strings.LastIndex(enum.String(), "_")+1:])
}

func (s span) String() string { return fmt.Sprintf(">=%d.0.0 <=%d.0.0", s.low, s.high) }

func mapped[T, U any](items []T, f func(T) U) (out []U) {
	for _, item := range items {
		out = append(out, f(item))
	}
	return out
}

func jsonList(items []string) string { return "[" + strings.Join(items, ",") + "]" }

func typed(kind, value string) string { return fmt.Sprintf(`{"type":%q,"value":%s}`, kind, value) }

// value spells a test as the value of its own constraint type.
func (t test) value() string {
	switch t.op {
	case isPackage:
		return fmt.Sprintf(`{"packageName":%q,"versionRange":%q}`, t.name, t.versions)
	case hasAPI:
		return fmt.Sprintf(`{"group":%q,"version":%q,"kind":%q}`, apiGroup, versionOf(t.name), kindOf(t.name))
	case hasLabel:
		return fmt.Sprintf(`{"label":%q}`, t.name)
	case unknownType:
		return "{}"
	}
	return fmt.Sprintf(`{"constraints":%s}`, jsonList(mapped(t.parts, test.expression)))
}

// expression spells a test as an olm.constraint.
func (t test) expression() string {
	keys := [...]string{isPackage: "package", hasAPI: "gvk", allOf: "all", anyOf: "any", noneOf: "not"}
	return fmt.Sprintf(`{%q:%s}`, keys[t.op], t.value())
}

// plain reports whether a need can be spelt as a property.
func (n *need) plain() bool {
	return n.intent == required && !n.edgeOnly && n.whenServed == "" && n.op != unknownType
}

func (n *need) json() string {
	types := [...]string{isPackage: "olm.package.required", hasAPI: "olm.gvk.required", hasLabel: "olm.label.required", unknownType: "acme.licence"}
	text := typed(types[n.op], n.value())
	if n.wrapped {
		text = typed("olm.constraint", n.expression())
	}
	text = strings.TrimSuffix(text, "}")
	if n.intent != required {
		text += fmt.Sprintf(`,"intent":%q`, word(n.intent))
	}
	if n.edgeOnly {
		text += `,"when":"cluster.labels['tier'] == 'edge'"`
	}
	if n.whenServed != "" {
		text += fmt.Sprintf(`,"when":%q`, fmt.Sprintf(servedRules[n.spelling], apiName(n.whenServed)))
	}
	return text + "}"
}

// servedRules are ways to ask whether an API is served. Not all name the field.
var servedRules = []string{
	`'%s' in cluster.apis`,
	`'%s' in cluster['ap' + 'is']`,
	`[cluster].exists(c, '%s' in c['a' + 'p' + 'i' + 's'])`,
}

func (b *bundle) needsAreProperties() bool {
	return !slices.ContainsFunc(b.needs, func(n *need) bool { return !n.plain() })
}

func (s span) asOpenShift() string {
	switch s.high {
	case s.low:
		return fmt.Sprintf(`"=v4.%d"`, s.low)
	case anyVersion.high:
		return fmt.Sprintf(`"v4.%d"`, s.low)
	}
	return fmt.Sprintf(`"v4.%d-v4.%d"`, s.low, s.high)
}

func (c crd) json() string {
	versions := mapped(c.versions, func(api string) string {
		return fmt.Sprintf(`{"name":%q,"served":%t,"storage":%t}`, versionOf(api), api != c.unserved, api == c.storage)
	})
	return fmt.Sprintf(`{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":%q},"spec":{"group":%q,"names":{"kind":%q},"versions":%s}}`,
		strings.ToLower(kindOf(c.storage))+"s."+apiGroup, apiGroup, kindOf(c.storage), jsonList(versions))
}

// facts spells the "properties" and "constraints" of a bundle. Its needs go in
// one of the two, so that their order is plain.
func (b *bundle) facts() string {
	properties := []string{typed("olm.package", fmt.Sprintf(`{"packageName":%q,"version":"%d.0.0"}`, b.pkg, b.version))}
	add := func(when bool, kind, value string) {
		if when {
			properties = append(properties, typed(kind, value))
		}
	}
	for _, api := range b.provides {
		add(true, "olm.gvk", test{op: hasAPI, name: api}.value())
	}
	for _, label := range b.labels {
		add(true, "olm.label", test{op: hasLabel, name: label}.value())
	}
	ship := func(object string) {
		add(true, "olm.bundle.object", fmt.Sprintf(`{"data":%q}`, base64.StdEncoding.EncodeToString([]byte(object))))
	}
	for _, c := range b.crds {
		ship(c.json())
	}
	var optionals, metadata []string
	for _, m := range b.ships {
		name := "it" + strings.TrimPrefix(m.api, kindOf(m.api))
		ship(fmt.Sprintf(`{"apiVersion":"%s/%s","kind":%q,"metadata":{"name":%q}}`, apiGroup, versionOf(m.api), kindOf(m.api), name))
		if m.optional {
			optionals = append(optionals, fmt.Sprintf(`{"group":%q,"kind":%q,"name":%q}`, apiGroup, kindOf(m.api), name))
		}
	}
	add(len(optionals) > 0, "olm.manifests.optional", fmt.Sprintf(`{"manifests":%s}`, jsonList(optionals)))
	add(b.deprecated, "olm.deprecated", "{}")
	add(b.invalid, "olm.package.required", `{"packageName":"ant","versionRange":"soon"}`)
	if b.minKube > 0 {
		metadata = append(metadata, fmt.Sprintf(`"minKubeVersion":"1.%d.0"`, b.minKube))
	}
	if len(b.modes) > 0 {
		metadata = append(metadata, `"installModes":`+jsonList(mapped(installModes, func(mode string) string {
			return fmt.Sprintf(`{"type":%q,"supported":%t}`, mode, slices.Contains(b.modes, mode))
		})))
	}
	add(len(metadata) > 0, "olm.csv.metadata", "{"+strings.Join(metadata, ",")+"}")
	add(b.published != span{}, "tenon.openshiftVersions", b.published.asOpenShift())
	add(b.maxOpenShift > 0, "olm.maxOpenShiftVersion", fmt.Sprintf(`"4.%d"`, b.maxOpenShift))
	add(b.config != "", "tenon.config", b.config)
	constraints := mapped(b.needs, (*need).json)
	if b.needsAreProperties() {
		properties, constraints = append(properties, constraints...), nil
	}
	return fmt.Sprintf(`"properties":%s,"constraints":%s`, jsonList(properties), jsonList(constraints))
}

func (e *entry) json() string {
	name := func(version int) string { return fmt.Sprintf(`"%s.v%d.0.0"`, e.pkg, version) }
	text := `{"name":` + name(e.version)
	if e.replaces > 0 {
		text += `,"replaces":` + name(e.replaces)
	}
	if len(e.skips) > 0 {
		text += `,"skips":` + jsonList(mapped(e.skips, name))
	}
	if e.skipRange != (span{}) {
		text += fmt.Sprintf(`,"skipRange":%q`, e.skipRange)
	}
	return text + "}"
}

// documents spells one of the catalogs as a file-based catalog.
func (w *world) documents(name string) (docs []string) {
	for _, l := range filter(w.listings, func(l *listing) bool { return l.catalog == name }) {
		docs = append(docs, fmt.Sprintf(`{"schema":"olm.package","name":%q,"defaultChannel":%q}`, l.pkg, l.channels[0].name))
		for _, c := range l.channels {
			docs = append(docs, fmt.Sprintf(`{"schema":"olm.channel","package":%q,"name":%q,"entries":%s}`, l.pkg, c.name, jsonList(mapped(c.entries, (*entry).json))))
		}
		for _, b := range l.bundles() {
			docs = append(docs, fmt.Sprintf(`{"schema":"olm.bundle","package":%q,"name":%q,"image":"%s/%s",%s}`, b.pkg, b.name(), name, b.name(), b.facts()))
		}
		if discouraged := filter(l.bundles(), func(b *bundle) bool { return b.discouraged }); len(discouraged) > 0 {
			docs = append(docs, fmt.Sprintf(`{"schema":"olm.deprecations","package":%q,"entries":%s}`, l.pkg, jsonList(mapped(discouraged, func(b *bundle) string {
				return fmt.Sprintf(`{"reference":{"schema":"olm.bundle","name":%q},"message":"old"}`, b.name())
			}))))
		}
	}
	return docs
}

// serve returns a resolver over the catalogs, with their documents rearranged.
func (w *world) serve(arrange func([]string) []string) (*resolver.Resolver, error) {
	var catalogs []*catalog.Catalog
	for _, name := range w.catalogs {
		file := &fstest.MapFile{Data: []byte(strings.Join(arrange(w.documents(name)), "\n"))}
		c, err := catalog.LoadFS(context.Background(), name, fstest.MapFS{"catalog.json": file})
		if err != nil {
			return nil, err
		}
		catalogs = append(catalogs, c)
	}
	return resolver.New(catalogs, resolver.Options{})
}

// load readies a world that is new or has changed.
func (w *world) load() (err error) {
	w.index()
	w.resolver, err = w.serve(slices.Clone)
	return err
}

func (q *query) request() *tenonv1.ResolveRequest {
	req := &tenonv1.ResolveRequest{
		Catalogs: q.search, Installs: mapped(q.installs, (*install).message), Removes: q.removes, Cluster: q.cluster.message(), SharedConfig: q.shared,
		Policy: &tenonv1.Policy{MaxHops: uint32(q.maxHops), Dependencies: q.mode, Intents: q.overrides, Prefer: q.prefer, Forbid: q.forbid},
	}
	req.Policy.Installer, req.Policy.Upgrades = q.installer, q.upgrades
	return req
}

func (in *install) message() *tenonv1.Install {
	m := &tenonv1.Install{Package: in.pkg, Catalog: in.catalog, Channel: in.channel, Config: in.config}
	for _, n := range in.needs {
		m.Constraints = append(m.Constraints, n.message())
	}
	if in.byName {
		m.Bundle = (&bundle{pkg: in.pkg, version: in.pin.low}).name()
	} else if in.pinned() {
		m.VersionRange = in.pin.String()
	}
	return m
}

func (n *need) message() *tenonv1.Constraint {
	m := new(tenonv1.Constraint)
	mustParse(n.json(), m)
	return m
}

func (c cluster) message() *tenonv1.Cluster {
	m := &tenonv1.Cluster{Installed: mapped(c.installed, (*record).message), UnbackedApis: mapped(c.unbacked, apiName)}
	if c.kube > 0 {
		m.KubernetesVersion = fmt.Sprintf("v1.%d.0-eks-1", c.kube)
	}
	if c.openShift > 0 {
		m.OpenshiftVersion = fmt.Sprintf("4.%d.7", c.openShift)
	}
	if c.tier != "" {
		m.Labels = map[string]string{"tier": c.tier}
	}
	if c.listsAPIs {
		m.Apis = append(mapped(c.apis, apiName), "v1/Service")
	}
	if c.listsAPIs && c.servesCRDs {
		m.Apis = append(m.Apis, "apiextensions.k8s.io/v1/CustomResourceDefinition")
	}
	m.InstallModes, m.StoredApis, m.Requested = c.modes, mapped(c.stored, apiName), mapped(c.requested, (*install).message)
	for i, r := range c.neighbors {
		m.Neighbors = append(m.Neighbors, &tenonv1.Neighbor{Namespace: fmt.Sprint("ns", i), Installed: r.message()})
	}
	return m
}

func (r *record) message() *tenonv1.InstalledPackage {
	m := new(tenonv1.InstalledPackage)
	if r.stored {
		mustParse("{"+r.facts()+"}", m)
	}
	m.Package, m.Bundle, m.Version = r.pkg, r.name(), fmt.Sprintf("%d.0.0", r.version)
	m.Catalog, m.Channel, m.Origin, m.Health = r.from, r.channel, r.origin, r.health
	m.Installer = r.installer
	if r.configHash != "" {
		m.Config = &tenonv1.AppliedConfig{Hash: r.configHash}
	}
	return m
}

// mustParse reads JSON that these tests wrote.
func mustParse(text string, m proto.Message) {
	if err := protojson.Unmarshal([]byte(text), m); err != nil {
		panic(fmt.Sprintf("%s: %v", text, err))
	}
}

func asJSON(m proto.Message) string {
	spaced, _ := protojson.Marshal(m)
	var compact strings.Builder
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(json.RawMessage(spaced)); err != nil {
		return err.Error()
	}
	return strings.TrimSpace(compact.String())
}

// ask sends a request to the resolver. No generated request is malformed.
func (w *world) ask(req *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, *fault) {
	resp, err := w.resolver.Resolve(context.Background(), req)
	if err != nil {
		return nil, faultf("error", "%v, for %s", err, asJSON(req))
	}
	return resp, nil
}
