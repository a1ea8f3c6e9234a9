package routes

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/resolver"
)

// A span is the versions from low to high. A version is its major number.
type span struct{ low, high int }

func (s span) has(version int) bool { return s.low <= version && version <= s.high }
func (s span) String() string       { return fmt.Sprintf(">=%d.0.0 <=%d.0.0", s.low, s.high) }

// A need is for some versions of a package, or else for an API.
type need struct {
	pkg      string
	versions span
	api      string
}

func (n need) metBy(b *bundle) bool {
	return b != nil && (b.pkg == n.pkg && n.versions.has(b.version) || n.api != "" && b.api == n.api)
}

type bundle struct {
	pkg     string
	version int
	stages  span // where it fits; stage k is OpenShift 4.(10+k) with Kubernetes 1.(23+k)
	api     string
	needs   []need
}

func (b *bundle) String() string { return fmt.Sprintf("%s.v%d.0.0", b.pkg, b.version) }

type entry struct {
	*bundle
	replaces  int // 0 for none
	skips     []int
	skipRange span
}

func (e *entry) names(version int) bool {
	return e.replaces == version || slices.Contains(e.skips, version)
}

type channel struct {
	name  string
	chain []*entry // from the head down
	aside *entry   // one that is skipped and off the chain, or nil
}

func (c *channel) head() *bundle { return c.chain[0].bundle }

func (c *channel) all() []*entry {
	if c.aside == nil {
		return c.chain
	}
	return append(slices.Clone(c.chain), c.aside)
}

// candidates returns the entries that anybody may get, then the one that a pin names.
func (c *channel) candidates(pin span) []*entry {
	if c.aside != nil && pin.has(c.aside.version) {
		return c.all()
	}
	return c.chain
}

// leads reports whether e succeeds a bundle.
func (c *channel) leads(from *bundle, e *entry) bool {
	here, there := slices.IndexFunc(c.chain, func(e *entry) bool { return e.bundle == from }), slices.Index(c.chain, e)
	switch {
	case e.bundle == from || !e.names(from.version) && !e.skipRange.has(from.version):
		return false
	case here >= 0 && there >= 0:
		return there < here
	case c.aside != nil && c.aside.bundle == from && c.aside.names(e.version):
		return false
	}
	return e.names(from.version) || e.version > from.version
}

func (c *channel) successors(from *bundle, pin span) []*bundle {
	var found []*bundle
	for _, e := range c.candidates(pin) {
		if c.leads(from, e) {
			found = append(found, e.bundle)
		}
	}
	return found
}

// A listing is a package in one catalog.
type listing struct {
	pkg      string
	channels []*channel // the default, then the others by name
}

func (l *listing) channel(name string) *channel {
	return find(l.channels, func(c *channel) bool { return c.name == name })
}

func (l *listing) bundles() (all []*bundle) {
	for _, c := range l.channels {
		for _, e := range c.all() {
			if !slices.Contains(all, e.bundle) {
				all = append(all, e.bundle)
			}
		}
	}
	return all
}

// A shelf is a catalog.
type shelf []*listing

func (s shelf) listing(pkg string) *listing {
	return find(s, func(l *listing) bool { return l.pkg == pkg })
}

func (s shelf) String() string {
	var out strings.Builder
	for _, l := range s {
		for _, c := range l.channels {
			fmt.Fprintf(&out, "  %s/%s:", l.pkg, c.name)
			for _, e := range slices.Backward(c.all()) {
				fmt.Fprintf(&out, " %d(from %d %v %d-%d)", e.version, e.replaces, e.skips, e.skipRange.low, e.skipRange.high)
			}
			out.WriteString("\n")
		}
		for _, b := range l.bundles() {
			fmt.Fprintf(&out, "    %s fits %d-%d %s %v\n", b, b.stages.low, b.stages.high, b.api, b.needs)
		}
	}
	return out.String()
}

type object = map[string]any

func (b *bundle) properties() []object {
	var all []object
	add := func(kind string, value any) { all = append(all, object{"type": kind, "value": value}) }
	gvk := func(kind string) object { return object{"group": "x.io", "version": "v1", "kind": kind} }
	add("olm.package", object{"packageName": b.pkg, "version": fmt.Sprint(b.version, ".0.0")})
	add("olm.csv.metadata", object{"minKubeVersion": kubernetes(b.stages.low) + ".0"})
	add("olm.maxOpenShiftVersion", openShift(b.stages.high))
	if b.api != "" {
		add("olm.gvk", gvk(b.api))
	}
	for _, n := range b.needs {
		if n.api != "" {
			add("olm.gvk.required", gvk(n.api))
		} else {
			add("olm.package.required", object{"packageName": n.pkg, "versionRange": n.versions.String()})
		}
	}
	return all
}

func openShift(stage int) string   { return fmt.Sprint("4.", 10+stage) }
func kubernetes(stage int) string  { return fmt.Sprint("1.", 23+stage) }
func catalogName(stage int) string { return fmt.Sprint("main-", stage) }

func (s shelf) documents() (docs []object) {
	for _, l := range s {
		name := func(version int) string { return (&bundle{pkg: l.pkg, version: version}).String() }
		docs = append(docs, object{"schema": "olm.package", "name": l.pkg, "defaultChannel": l.channels[0].name})
		for _, c := range l.channels {
			var entries []object
			for _, e := range c.all() {
				written := object{"name": e.String(), "skips": mapped(e.skips, name)}
				if e.replaces > 0 {
					written["replaces"] = name(e.replaces)
				}
				if e.skipRange.high > 0 {
					written["skipRange"] = e.skipRange.String()
				}
				entries = append(entries, written)
			}
			docs = append(docs, object{"schema": "olm.channel", "package": l.pkg, "name": c.name, "entries": entries})
		}
		for _, b := range l.bundles() {
			docs = append(docs, object{"schema": "olm.bundle", "package": l.pkg, "name": b.String(), "properties": b.properties()})
		}
	}
	return docs
}

// serve returns a resolver over the catalogs of some stages.
func serve(t *testing.T, shelves ...shelf) *resolver.Resolver {
	var catalogs []*catalog.Catalog
	for stage, s := range shelves {
		var data []byte
		for _, doc := range s.documents() {
			data = append(data, must(json.Marshal(doc))...)
		}
		catalogs = append(catalogs, must(catalog.LoadFS(t.Context(), catalogName(stage), fstest.MapFS{"catalog.json": {Data: data}})))
	}
	return must(resolver.New(catalogs, resolver.Options{}))
}
