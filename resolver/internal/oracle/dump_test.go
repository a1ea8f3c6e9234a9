package oracle

import (
	"fmt"
	"strings"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// String shows the catalogs, the request and the resolver's answer.
func (c *trial) String() string {
	req := c.request()
	text := c.world.String() + strings.ReplaceAll(asJSON(req), `"`, "") + "\n"
	if resp, f := c.ask(req); f == nil {
		text += describe(resp)
	}
	return text
}

func (w *world) String() string {
	var out strings.Builder
	for _, l := range w.listings {
		for _, c := range l.channels {
			fmt.Fprintf(&out, "%s/%s/%s: %s\n", l.catalog, l.pkg, c.name, strings.Join(mapped(c.entries, (*entry).describe), ", "))
		}
		for _, b := range l.bundles() {
			if facts := b.describe(); facts != "" {
				fmt.Fprintf(&out, "  %s %s\n", b.name(), facts)
			}
		}
	}
	return out.String()
}

func (e *entry) describe() string {
	return fmt.Sprint(e.version) + clause(e.replaces > 0, " replaces", e.replaces) + clause(len(e.skips) > 0, " skips", e.skips) +
		clause(e.skipRange != span{}, " skipRange", e.skipRange)
}

func (b *bundle) describe() string {
	text := clause(len(b.provides) > 0, "; provides", b.provides) + clause(len(b.labels) > 0, "; labels", b.labels) +
		clause(len(b.ships) > 0, "; ships {API optional}", b.ships) + clause(b.deprecated, "; deprecated", true) + clause(b.invalid, "; invalid", true) +
		clause(b.minKube > 0, "; minKube", b.minKube) + clause(b.maxOpenShift > 0, "; maxOpenShift", b.maxOpenShift) + clause(b.config != "", "; config", b.config) +
		clause(len(b.modes) > 0, "; modes", b.modes) + clause(b.published != span{}, "; published", b.published.asOpenShift()) +
		clause(len(b.crds) > 0, "; CRDs {versions storage unserved}", b.crds) + clause(b.discouraged, "; discouraged", true)
	for _, n := range b.needs {
		text += "; " + word(n.intent) + " " + n.describe() + clause(n.wrapped, " wrapped", true) + clause(n.edgeOnly, " edgeOnly", true) + clause(n.whenServed != "", " when", n.whenServed)
	}
	return text
}

func (t test) describe() string {
	names := [...]string{allOf: "all", anyOf: "any", noneOf: "not", unknownType: "unknown"}
	return names[t.op] + t.name + clause(t.op == isPackage && t.versions != anyVersion, "", t.versions) + clause(len(t.parts) > 0, "", mapped(t.parts, test.describe))
}

func clause[T any](when bool, label string, value T) string {
	if !when {
		return ""
	}
	return fmt.Sprintf("%s %v", label, value)
}

func describe(resp *tenonv1.ResolveResponse) string {
	var out strings.Builder
	fmt.Fprintln(&out, "got", word(resp.Outcome))
	bundles := map[string]string{}
	for _, s := range resp.Steps {
		bundles[s.Id] = s.Bundle
		after := mapped(s.After, func(id string) string { return bundles[id] })
		fmt.Fprintf(&out, "  hop %d: %s %s %s/%s%s\n", s.Hop, word(s.Action), s.Bundle, s.Catalog, s.Channel, clause(len(after) > 0, " after", after))
	}
	for _, p := range resp.Packages {
		fmt.Fprintf(&out, "  %s: %s %s %s\n", p.Package, word(p.State), p.Bundle, p.Reason)
		for line := range strings.Lines(p.Explanation.GetText()) {
			fmt.Fprintln(&out, "    |", strings.TrimSpace(line))
		}
		for _, f := range p.Explanation.GetFacts() {
			fmt.Fprintf(&out, "    %s %s %v %v: %s\n", word(f.Kind), f.Package, f.Bundles, mapped(f.Others, (*tenonv1.BundleRef).GetBundle), f.Text)
		}
	}
	for _, w := range resp.Warnings {
		fmt.Fprintln(&out, "  warning", w.Reason, w.Message)
	}
	return out.String()
}
