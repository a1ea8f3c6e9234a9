package config

import (
	"crypto/sha256"
	"fmt"
)

// Callers store these hashes, and a change would reconfigure every package of
// every cluster. docs/configuration.md specifies them, for good.
const (
	configPrefix = "tenon.config.v1\n"
	layerPrefix  = "tenon.layer.v1\n"
)

// hashDocuments hashes the merged documents that are not empty.
func hashDocuments(documents []*document) string {
	byKind := map[string]*node{}
	for _, d := range documents {
		if len(d.merged.fields) > 0 {
			byKind[d.kind] = d.merged
		}
	}
	return hash(configPrefix, byKind)
}

// hashLayer hashes what a layer says, but not its name or whom it reaches.
func hashLayer(l *layer) string {
	strategy, listKeys := "merge", map[string]*node{}
	if l.replaces {
		strategy = "replace"
	}
	for list, field := range l.listKeys {
		listKeys[list] = newScalar(field, l)
	}
	return hash(layerPrefix, map[string]*node{"listKeys": newMap(listKeys, l), "strategy": newScalar(strategy, l), "values": l.values})
}

func hash(prefix string, fields map[string]*node) string {
	const usualBytes = 24 // of a value with its key
	n := newMap(fields, nil)
	out := append(make([]byte, 0, len(prefix)+usualBytes*int(n.count)), prefix...)
	return fmt.Sprintf("sha256:%x", sha256.Sum256(n.appendCanonical(out)))
}
