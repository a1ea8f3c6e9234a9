package schema

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/internal/text"
)

const (
	// localBase is what relative ids and references resolve against.
	localBase = "tenon:///"
	// anythingURL stands in for a reference that resolves nowhere.
	anythingURL = "tenon://anything/"
)

// linker resolves a schema's references before the validator sees them, and
// rewrites each to point straight at its target. So the validator loads nothing,
// and a reference that resolves nowhere, even a fragment, is not fatal.
type linker struct {
	catalog   func(id string) json.RawMessage
	sources   []*source
	resources map[string]*resource // by URL

	// What the limits count.
	subschemas, ids, inStrays, patternSize int

	reached []place // the subschemas that can apply, in a fixed order
	seen    map[string]bool
	strays  []place // the stray subschemas that a reference points at
	// dynamic holds where a $dynamicRef may lead, by its anchor, and under ""
	// where a $recursiveRef may.
	dynamic map[string][]place

	missing         map[string][]string // references that resolve nowhere, by document
	unknownDialects []string
}

// link loads a bundle's schema and all that it refers to.
func (l *linker) link(raw json.RawMessage) error {
	l.resources, l.seen = map[string]*resource{}, map[string]bool{}
	l.dynamic, l.missing = map[string][]place{}, map[string][]string{}
	root, err := l.load("", &url.URL{Scheme: "tenon", Path: "/values.schema.json"}, raw)
	if err != nil {
		return err
	}
	l.reach(root.place)
	for i := 0; i < len(l.reached); i++ {
		if err := l.visit(l.reached[i]); err != nil {
			return err
		}
	}
	const checkCost = 50 // of checking a subschema against its draft, in scans of one
	if rescans := l.ids + len(l.strays); l.subschemas*rescans+l.inStrays*checkCost > maxRescanned {
		return fmt.Errorf("with %d ids and $ref targets outside its draft's keywords, compiling its %d subschemas would pass the limit of %d steps",
			rescans, l.subschemas, maxRescanned)
	}
	return nil
}

func (l *linker) reach(p place) {
	if key := p.source.url + string(p.pointer); !l.seen[key] {
		l.seen[key] = true
		l.reached = append(l.reached, p)
	}
}

func (l *linker) visit(p place) error {
	if err := l.checkPatterns(p); err != nil {
		return err
	}
	in := p.resource()
	l.reach(in.place)
	if in.pointer == p.pointer {
		for _, name := range sortedKeys(in.anchors) {
			if anchor := in.anchors[name]; anchor.object()["$dynamicAnchor"] == name {
				l.reach(anchor)
				l.dynamic[name] = append(l.dynamic[name], anchor)
			}
		}
		if in.isRecursive() {
			l.dynamic[""] = append(l.dynamic[""], p)
		}
	}
	for _, keyword := range []string{"$ref", "$dynamicRef", "$recursiveRef"} {
		if err := l.rewrite(p, keyword, in); err != nil {
			return err
		}
	}
	for sub, k := range p.subschemas {
		if k.applies {
			l.reach(sub)
		}
	}
	return nil
}

func (r *resource) isRecursive() bool { return r.object()["$recursiveAnchor"] == true }

// rewrite makes the reference under keyword, if p has one, absolute.
func (l *linker) rewrite(p place, keyword string, in *resource) error {
	ref, ok := p.text(keyword)
	if !ok {
		return nil
	}
	document, fragment, _ := strings.Cut(ref, "#")
	home, name, err := l.find(in, document)
	if err != nil {
		return err
	}
	target := home.lookup(fragment)
	if target.value == nil {
		if fragment != "" {
			fragment = "#" + fragment
		}
		l.missing[name] = append(l.missing[name], text.Printable(name+fragment))
		p.object()[keyword] = anythingURL
		return nil
	}
	if _, indexed := target.source.stray[target.pointer]; !indexed {
		if err := l.index(target, target.resource(), 1, true); err != nil {
			return err
		}
	}
	if size := target.source.stray[target.pointer]; size > 0 {
		target.source.stray[target.pointer] = 0 // the compiler finds it once
		l.strays = append(l.strays, target)
		l.inStrays += size
	}
	l.reach(target)
	if entered := target.resource(); entered != in && entered.isRecursive() && entered.pointer != target.pointer {
		l.dynamic[""] = append(l.dynamic[""], target)
	}
	switch isDynamic := keyword == "$dynamicRef" && target.object()["$dynamicAnchor"] == fragment; {
	case isDynamic && home.pointer == "":
		p.object()[keyword] = home.source.url + "#" + fragment
	case isDynamic && home.source == p.source: // the validator finds it by its id
	default:
		p.object()[keyword] = target.url()
	}
	return nil
}

// find returns the resource that a reference names, or nil, and its name for people.
func (l *linker) find(from *resource, document string) (*resource, string, error) {
	if document == "" {
		return from, from.source.id, nil
	}
	u, malformed := resolveURL(from.base, document)
	if malformed != nil {
		u = &url.URL{Scheme: "tenon", Opaque: url.PathEscape(document)}
	}
	name := document
	if local, ok := strings.CutPrefix(u.String(), localBase); ok || u.Scheme != "tenon" {
		name = local
	}
	if r := l.resources[u.String()]; r != nil {
		return r, name, nil
	}
	for _, id := range []string{name, name + "#", document} {
		if raw := l.catalog(id); raw != nil {
			r, err := l.load(id, u, raw)
			return r, name, err
		}
	}
	return nil, name, nil
}

// lookup returns what a fragment names in r, which may be nil.
func (r *resource) lookup(fragment string) place {
	fragment, err := url.PathUnescape(fragment)
	if r == nil || err != nil {
		return place{}
	}
	if fragment != "" && fragment[0] != '/' {
		return r.anchors[fragment]
	}
	p := r.place
	for step := range jsontext.Pointer(fragment).Tokens() {
		if p = p.step(step); p.value == nil {
			break
		}
	}
	return p
}

// unresolved returns predicates that say what is missing, one for each document.
func (l *linker) unresolved() []string {
	const fewRefs = 3 // of more than these, one is named
	var predicates []string
	for _, name := range sortedKeys(l.missing) {
		refs := slices.Compact(slices.Sorted(slices.Values(l.missing[name])))
		refsShown := fewRefs
		if len(refs) > fewRefs {
			refsShown = 1
		}
		predicates = append(predicates, fmt.Sprintf("refers to %s, which neither it nor its catalog has, so any value is accepted there",
			text.List(refs, "and", refsShown)))
	}
	for _, dialect := range slices.Compact(slices.Sorted(slices.Values(l.unknownDialects))) {
		predicates = append(predicates, fmt.Sprintf("has the unknown $schema %s, which is ignored", dialect))
	}
	return predicates
}
