package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Callers store these hashes, and a change would reconfigure every package of
// every cluster. docs/configuration.md specifies them, for good.
const (
	configPrefix = "tenon.config.v1\n"
	layerPrefix  = "tenon.layer.v1\n"
)

// hashDocuments hashes the merged documents that are not empty.
func hashDocuments(documents []*document) string {
	byKind, count := map[string]any{}, 0
	for _, d := range documents {
		if len(d.merged.fields) > 0 {
			byKind[d.kind] = d.merged.plain
			count += d.merged.count
		}
	}
	return hash(configPrefix, byKind, count)
}

// hashLayer hashes what a layer says, but not its name or whom it reaches.
func hashLayer(l *layer) string {
	listKeys := make(map[string]any, len(l.listKeys))
	for list, key := range l.listKeys {
		listKeys[list] = key
	}
	strategy := "merge"
	if l.replaces {
		strategy = "replace"
	}
	return hash(layerPrefix, map[string]any{"listKeys": listKeys, "strategy": strategy, "values": l.values.plain}, l.values.count)
}

// hash hashes a map that holds about count values.
func hash(prefix string, value map[string]any, count int) string {
	const usualBytes = 32
	buffer := append(make([]byte, 0, usualBytes*(count+4)), prefix...)
	sum := sha256.Sum256(appendCanonical(buffer, value))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// appendCanonical appends a JSON value in the form of RFC 8785.
func appendCanonical(out []byte, value any) []byte {
	switch value := value.(type) {
	case bool:
		return strconv.AppendBool(out, value)
	case float64:
		return appendNumber(out, value)
	case string:
		return appendString(out, value)
	case []any:
		out = append(out, '[')
		for i, item := range value {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendCanonical(out, item)
		}
		return append(out, ']')
	case map[string]any:
		names := make([]string, 0, 16) // on the stack
		for name := range value {
			names = append(names, name)
		}
		slices.SortFunc(names, compareUTF16)
		out = append(out, '{')
		for i, name := range names {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendCanonical(append(appendString(out, name), ':'), value[name])
		}
		return append(out, '}')
	}
	return append(out, "null"...)
}

// appendNumber writes x as ECMAScript does.
func appendNumber(out []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case size == 0:
		return append(out, '0')
	case size >= 1e-6 && size < 1e21:
		return strconv.AppendFloat(out, x, 'f', -1, 64)
	}
	return append(out, strings.Replace(strconv.FormatFloat(x, 'e', -1, 64), "e-0", "e-", 1)...)
}

func appendString(out []byte, s string) []byte {
	const escaped, letters = "\"\\\b\t\n\f\r", `"\btnfr`
	out = append(out, '"')
	for _, c := range []byte(s) {
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
		} else if i := strings.IndexByte(escaped, c); i >= 0 {
			out = append(out, '\\', letters[i])
		} else {
			out = fmt.Appendf(out, `\u%04x`, c)
		}
	}
	return append(out, '"')
}

// compareUTF16 orders strings by their UTF-16 code units.
func compareUTF16(a, b string) int {
	// Surrogates put all that is past U+FFFF before U+E000.
	rank := func(r rune) rune {
		if r >= 0xE000 && r <= 0xFFFF {
			return r + utf8.MaxRune
		}
		return r
	}
	for a != "" && b != "" {
		x, xSize := utf8.DecodeRuneInString(a)
		y, ySize := utf8.DecodeRuneInString(b)
		if x != y {
			return cmp.Compare(rank(x), rank(y))
		}
		a, b = a[xSize:], b[ySize:]
	}
	return cmp.Compare(len(a), len(b))
}
