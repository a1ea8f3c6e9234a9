package config

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// role says where a layer comes from.
type role uint8

const (
	roleDefaults role = iota
	roleShared
	roleOwn
)

// layerID identifies a layer among those of one package.
type layerID struct{ kind, name string }

func (id layerID) String() string {
	if id.kind == "" {
		return text.Quote(id.name)
	}
	return text.Quote(id.name) + " of kind " + text.Quote(id.kind)
}

// layer is a checked ConfigLayer, or a bundle's defaults.
type layer struct {
	layerID
	role     role
	position int // in sharedConfig, for a shared layer
	values   *node
	replaces bool
	listKeys map[string]string
	packages []string // sorted
	when     *expr.Rule
	hash     string
	origins  func() map[string]string // of a document that is this layer alone
	size     int64                    // roughly the bytes that it adds to a response, for each package
}

// newLayer checks all of a layer but its rule. Its error starts with the name of
// the faulty field.
func newLayer(spec *tenonv1.ConfigLayer, role role) (*layer, error) {
	l := &layer{
		layerID:  layerID{spec.GetKind(), spec.GetName()},
		role:     role,
		listKeys: spec.GetListKeys(),
		packages: slices.Sorted(slices.Values(spec.GetPackages())),
	}
	l.size = int64(valueBytes + len(l.kind) + len(l.name))
	switch {
	case l.name == "":
		return nil, errors.New("name: a layer needs a name")
	case !utf8.ValidString(l.kind):
		return nil, errors.New("kind: it is not valid UTF-8")
	case role == roleOwn && len(l.packages) > 0:
		return nil, errors.New("packages: only a layer in sharedConfig may list packages")
	case role == roleOwn && spec.GetWhen() != "":
		return nil, errors.New("when: only a layer in sharedConfig may have a rule")
	case l.lists(""):
		return nil, fmt.Errorf("packages[%d]: the name is empty", slices.Index(spec.GetPackages(), ""))
	}
	switch spec.GetStrategy() {
	case tenonv1.ConfigStrategy_CONFIG_STRATEGY_UNSPECIFIED:
		l.replaces = l.kind != ""
	case tenonv1.ConfigStrategy_CONFIG_STRATEGY_MERGE:
	case tenonv1.ConfigStrategy_CONFIG_STRATEGY_REPLACE:
		l.replaces = true
	default:
		return nil, fmt.Errorf("strategy: unknown value %d", spec.GetStrategy())
	}
	for _, list := range sortedKeys(l.listKeys) {
		if field := l.listKeys[list]; list == "" || field == "" || !utf8.ValidString(list) || !utf8.ValidString(field) {
			return nil, fmt.Errorf("listKeys[%s]: it takes the name of a list and the field that identifies its items", text.Quote(list))
		}
	}
	if err := l.readValues(spec.GetValues()); err != nil {
		return nil, fmt.Errorf("values: %w", err)
	}
	l.hash, l.origins = hashLayer(l), sync.OnceValue(func() map[string]string { return origins(l.values) })
	return l, nil
}

// lists reports whether l names the package.
func (l *layer) lists(pkg string) bool {
	_, found := slices.BinarySearch(l.packages, pkg)
	return found
}

// covers reports whether l's list of packages lets it reach the package.
func (l *layer) covers(pkg string) bool {
	return len(l.packages) == 0 || l.lists(pkg)
}

// String names l in a sentence.
func (l *layer) String() string {
	switch l.role {
	case roleDefaults:
		return "the bundle's defaults"
	case roleShared:
		return "shared layer " + l.layerID.String()
	}
	return "layer " + l.layerID.String()
}
