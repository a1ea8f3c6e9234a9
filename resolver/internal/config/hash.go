package config

import (
	"crypto/sha256"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Callers store these hashes, and a change would reconfigure every package of
// every cluster. docs/configuration.md specifies them, for good.
const (
	configPrefix = "tenon.config.v1\n"
	layerPrefix  = "tenon.layer.v1\n"
)

// hashDocuments hashes the merged documents that are not empty.
func hashDocuments(documents []*document) string {
	byKind := map[string]any{}
	for _, d := range documents {
		if len(d.merged.fields) > 0 {
			byKind[d.kind] = d.merged.plain
		}
	}
	return hash(configPrefix, byKind)
}

// hashLayer hashes what a layer says, but not its name or whom it reaches.
func hashLayer(l *layer) string {
	strategy := "merge"
	if l.replaces {
		strategy = "replace"
	}
	return hash(layerPrefix, map[string]any{"listKeys": l.listKeys, "strategy": strategy, "values": l.values.plain})
}

func hash(prefix string, value map[string]any) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(append([]byte(prefix), canonical(value)...)))
}

// canonical writes a value in the form of RFC 8785. That fails only on invalid
// UTF-8 or a number that is not finite, and newLayer refuses both.
func canonical(value any) jsontext.Value {
	written, err := json.Marshal(value)
	if err == nil {
		err = (*jsontext.Value)(&written).Canonicalize()
	}
	if err != nil {
		panic("config: a checked value is not JSON")
	}
	return written
}
