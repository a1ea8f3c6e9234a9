package decode

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON returns v as compact JSON, each number with the digits that it was
// written with.
func (v Value) JSON() json.RawMessage { return v.appendJSON(nil, false) }

// AppendTyped appends, as JSON, the value of a property or constraint of the
// given type. A version or name in a built-in type is text even if it was not
// quoted, and configuration is read as Helm reads it.
func (v Value) AppendTyped(dst []byte, typ string) []byte {
	size := 0
	for i := range v {
		size += len(v[i].key) + len(v[i].text) + len(`"":"",`)
	}
	dst = slices.Grow(dst, size)
	switch {
	case typ == "tenon.constraint":
		return v.AppendConstraint(dst)
	case typ == "tenon.config":
		return v.appendKubernetesJSON(dst)
	case typ == "olm.maxOpenShiftVersion" && v.Kind() == Number:
		return AppendString(dst, v.Text())
	}
	return v.appendJSON(dst, strings.HasPrefix(typ, "olm.") || typ == "tenon.cluster")
}

// AppendConstraint appends, as JSON, an entry of a constraints list.
func (v Value) AppendConstraint(dst []byte) []byte {
	if v.Kind() != Map {
		return v.appendJSON(dst, false)
	}
	dst = append(dst, '{')
	for key, entry := range v.Fields() {
		dst = append(AppendString(appendComma(dst), key), ':')
		if key == "value" {
			dst = entry.AppendTyped(dst, v.Get("type").Text())
		} else {
			dst = entry.appendJSON(dst, true)
		}
	}
	return append(dst, '}')
}

// holdsText reports whether a key of a built-in type always holds text.
func holdsText(key string) bool {
	switch key {
	case "version", "versionRange", "minKubeVersion", "packageName", "group", "kind", "name", "namespace",
		"label", "rule", "when", "message", "failureMessage":
		return true
	}
	return false
}

func (v Value) appendJSON(dst []byte, builtIn bool) []byte {
	switch kind := v.Kind(); {
	case kind == Null:
		return append(dst, "null"...)
	case kind == List:
		dst = append(dst, '[')
		for item := range v.children {
			dst = item.appendJSON(appendComma(dst), builtIn)
		}
		return append(dst, ']')
	case kind == Map:
		dst = append(dst, '{')
		for key, entry := range v.Fields() {
			dst = entry.appendJSON(append(AppendString(appendComma(dst), key), ':'), builtIn)
		}
		return append(dst, '}')
	case kind == String || builtIn && holdsText(v[0].key):
		return AppendString(dst, v[0].text)
	case kind == Bool:
		return append(dst, strings.ToLower(v[0].text)...)
	}
	return append(dst, v[0].text...)
}

// appendComma separates an item from the one before it, if there is one.
func appendComma(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '{' || last == '[' {
		return dst
	}
	return append(dst, ',')
}

// AppendString appends s, which must be UTF-8, as a JSON string.
func AppendString(dst []byte, s string) []byte {
	dst, _ = jsontext.AppendQuote(dst, s) // it fails only for what is not UTF-8
	return dst
}

// Written returns the text of a scalar, or the JSON of a list or a map.
func (v Value) Written() string {
	if v.Kind() == List || v.Kind() == Map {
		return string(v.JSON())
	}
	return v.Text()
}
