package bundledir

import (
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/decode"
)

// Settings are what a package's folder says of its bundles.
type Settings struct {
	Templates string // the path of its catalog-templates folder, if it has one
	byVersion bool   // its ci.yaml asks for edges by version
}

// SettingsFile returns the ci.yaml of dir, if it has one.
func SettingsFile(dir *tree.Dir) (tree.File, bool) { return dir.File("ci.yaml", "ci.yml") }

// Read returns s, changed by what a ci.yaml says.
func (s Settings) Read(t *tree.Tree, f tree.File) (Settings, error) {
	data, err := t.Read(f)
	if err != nil {
		return s, err
	}
	docs, err := decode.Parse(f.Path, data)
	for doc := range docs.Items() {
		if mode := doc.Get("updateGraph"); mode != nil {
			s.byVersion = strings.HasPrefix(mode.Text(), "semver")
		}
	}
	return s, err
}
