package schema

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/text"
)

// defaultDialect is the draft of a schema that names none, as in Helm.
const defaultDialect = "https://json-schema.org/draft/2020-12/schema"

// drafts numbers the drafts as the validator does, by their URLs less the scheme.
var drafts = map[string]int{
	"json-schema.org/draft-04/schema":      4,
	"json-schema.org/draft-06/schema":      6,
	"json-schema.org/draft-07/schema":      7,
	"json-schema.org/draft/2019-09/schema": 2019,
	"json-schema.org/draft/2020-12/schema": 2020,
	"json-schema.org/schema":               2020,
}

func draftOf(dialect string) int {
	return drafts[strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(dialect, "http://"), "https://"), "#")]
}

// source is one JSON document of a schema: the bundle's own, or a tenon.schema.
type source struct {
	id        string // its id in the catalog; empty for the bundle's own
	url       string // what the validator knows it by
	root      any
	resources map[jsontext.Pointer]*resource
	// stray has the pointer of each subschema. For one that stands where its draft
	// expects none, it counts the subschemas within; for any other it has 0.
	stray map[jsontext.Pointer]int
}

// place is a value in a source.
type place struct {
	source  *source
	pointer jsontext.Pointer
	value   any
}

// resource is a source's root, or a subschema with an id of its own.
type resource struct {
	place
	base    *url.URL
	dialect string
	anchors map[string]place
}

func (p place) object() map[string]any {
	object, _ := p.value.(map[string]any)
	return object
}

func (p place) text(keyword string) (string, bool) {
	s, ok := p.object()[keyword].(string)
	return s, ok
}

// step returns the member or item of that name, whose value is nil if there is none.
func (p place) step(name string) place {
	next := place{p.source, p.pointer.AppendToken(name), p.object()[name]}
	if items, ok := p.value.([]any); ok {
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(items) {
			next.pointer, next.value = p.pointer.AppendToken(strconv.Itoa(i)), items[i]
		}
	}
	return next
}

// url returns the absolute reference by which the validator finds p.
func (p place) url() string {
	return p.source.url + "#" + (&url.URL{Fragment: string(p.pointer)}).EscapedFragment()
}

// String names p for the schema's author.
func (p place) String() string { return text.Printable(p.source.id + "#" + string(p.pointer)) }

// resource returns the innermost resource that holds p.
func (p place) resource() *resource {
	for at := p.pointer; ; at = at.Parent() {
		if r := p.source.resources[at]; r != nil {
			return r
		}
	}
}

// keyword describes a keyword that holds subschemas.
type keyword struct {
	since   int  // the first draft that has it; 0 if none does
	named   bool // it holds a map of them
	applies bool // they apply to a value, and are not just kept for a $ref
}

var keywords = map[string]keyword{
	"$defs":                 {since: 2019, named: true},
	"additionalItems":       {since: 4, applies: true},
	"additionalProperties":  {since: 4, applies: true},
	"allOf":                 {since: 4, applies: true},
	"anyOf":                 {since: 4, applies: true},
	"contains":              {since: 6, applies: true},
	"definitions":           {since: 4, named: true},
	"dependencies":          {since: 4, named: true, applies: true},
	"dependentSchemas":      {since: 2019, named: true, applies: true},
	"else":                  {since: 7, applies: true},
	"if":                    {since: 7, applies: true},
	"items":                 {since: 4, applies: true},
	"not":                   {since: 4, applies: true},
	"oneOf":                 {since: 4, applies: true},
	"patternProperties":     {since: 4, named: true, applies: true},
	"prefixItems":           {since: 2020, applies: true},
	"properties":            {since: 4, named: true, applies: true},
	"propertyNames":         {since: 6, applies: true},
	"then":                  {since: 7, applies: true},
	"unevaluatedItems":      {since: 2019, applies: true},
	"unevaluatedProperties": {since: 2019, applies: true},
}

// subschemas yields what may be a schema under p, even under an unknown keyword.
// A keyword holds a list of schemas, a map of named ones, or one.
func (p place) subschemas(yield func(place, keyword) bool) {
	for _, name := range sortedKeys(p.object()) {
		k, under := keywords[name], p.step(name)
		switch fields, items := members(under.value); {
		case name == "const" || name == "default" || name == "enum" || name == "examples":
		case items != nil:
			for i, item := range items {
				if _, isText := item.(string); !isText && !yield(under.step(strconv.Itoa(i)), k) {
					return
				}
			}
		case k.named:
			for _, key := range sortedKeys(fields) {
				if !yield(under.step(key), k) {
					return
				}
			}
		case fields != nil && !yield(under, k):
			return
		}
	}
}

// load reads a document, and indexes its ids and anchors.
func (l *linker) load(id string, base *url.URL, raw json.RawMessage) (*resource, error) {
	s := &source{id: id, url: fmt.Sprintf("tenon://source/%d/", len(l.sources)), resources: map[jsontext.Pointer]*resource{}, stray: map[jsontext.Pointer]int{}}
	if err := json.Unmarshal(raw, &s.root); err != nil {
		return nil, fmt.Errorf("%s is not valid JSON, or holds a number that is too large", place{source: s})
	}
	l.sources = append(l.sources, s)
	if err := l.index(place{s, "", s.root}, &resource{base: base, dialect: defaultDialect}, 1, false); err != nil {
		return nil, err
	}
	l.resources[base.String()] = s.resources[""]
	return s.resources[""], nil
}

func (l *linker) index(p place, in *resource, depth int, stray bool) error {
	if _, indexed := p.source.stray[p.pointer]; indexed {
		return nil
	}
	p.source.stray[p.pointer] = 0
	if before := l.subschemas; stray {
		defer func() { p.source.stray[p.pointer] = l.subschemas - before }()
	}
	switch l.subschemas++; {
	case l.subschemas > maxSubschemas:
		return fmt.Errorf("it has more than the limit of %d subschemas", maxSubschemas)
	case depth > limits.Nesting:
		return fmt.Errorf("it is nested deeper than the limit of %d levels", limits.Nesting)
	case len(p.pointer) > maxSchemaPath:
		return fmt.Errorf("a path in it is longer than the limit of %d bytes", maxSchemaPath)
	}
	dialect, named := p.text("$schema")
	if named && draftOf(dialect) == 0 {
		l.unknownDialects = append(l.unknownDialects, text.Printable(dialect))
		delete(p.object(), "$schema")
	}
	if draftOf(dialect) == 0 {
		dialect = in.dialect
	}
	id, anchor := p.id(draftOf(dialect))
	if id == "" && p.pointer != "" { // only a resource may change the draft
		dialect = in.dialect
		id, anchor = p.id(draftOf(dialect))
	}
	if id != "" || p.pointer == "" {
		base, err := resolveURL(in.base, id)
		if err != nil {
			return fmt.Errorf("the id at %s is not a URL", p)
		}
		in = &resource{p, base, dialect, map[string]place{}}
		p.source.resources[p.pointer] = in
		l.ids++
		if l.resources[base.String()] == nil {
			l.resources[base.String()] = in
		}
	}
	static, _ := p.text("$anchor")
	dynamic, _ := p.text("$dynamicAnchor")
	for _, name := range []string{anchor, static, dynamic} {
		if name != "" {
			in.anchors[name] = p
		}
	}
	for sub, k := range p.subschemas {
		if err := l.index(sub, in, depth+1, stray || k.since == 0 || k.since > draftOf(dialect)); err != nil {
			return err
		}
	}
	return nil
}

// id returns the URL that a schema gives itself, and the fragment of that.
func (p place) id(draft int) (id, anchor string) {
	if _, refers := p.text("$ref"); refers && draft < 2019 {
		return "", ""
	}
	if id, _ = p.text("$id"); draft == 4 {
		id, _ = p.text("id")
	}
	id, anchor, _ = strings.Cut(id, "#")
	return id, anchor
}

// resolveURL resolves a reference that has no fragment.
func resolveURL(base *url.URL, ref string) (*url.URL, error) {
	if ref == "" {
		return base, nil
	}
	return base.Parse(ref)
}
