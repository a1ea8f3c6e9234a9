package decode

import (
	"encoding/json"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Helm, kubectl and opm all read YAML through sigs.k8s.io/yaml, which follows
// YAML 1.1: yes is true, 0644 is octal, and a merge key overrides what stands
// before it. This file gives a Value that meaning.

var yaml11Float = regexp.MustCompile(`^[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?$`)

// yaml11Scalar reads an unquoted scalar. The text of a boolean or a finite
// number is valid JSON, and has only digits if an integer was written.
func yaml11Scalar(text string) (Kind, string) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null, "null"
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return Bool, "true"
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return Bool, "false"
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
		return Number, strings.ToLower(strings.TrimPrefix(text, "+"))
	}
	if strings.IndexByte("+-.0123456789", text[0]) < 0 {
		return String, text
	}
	digits := text
	if text[0] != '.' {
		digits = strings.ReplaceAll(text, "_", "")
	}
	if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return Number, strconv.FormatInt(i, 10)
	}
	if u, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return Number, strconv.FormatUint(u, 10)
	}
	f, err := strconv.ParseFloat(digits, 64)
	if err != nil || text[0] != '.' && !yaml11Float.MatchString(digits) {
		return String, text
	}
	if whole := strings.TrimPrefix(digits, "+"); isJSONNumber(whole) && isInteger(whole) {
		return Number, whole
	}
	if f == math.Trunc(f) && math.Abs(f) < 1<<53 {
		return Number, strconv.FormatFloat(f, 'f', -1, 64) // 1e6 may fill an integer field
	}
	return Number, strconv.FormatFloat(f, 'g', -1, 64)
}

func isInteger(number string) bool { return !strings.ContainsAny(number, ".eE") }

var isJSONNumber = regexp.MustCompile(`^-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?$`).MatchString

// helmScalar returns the kind of v, and the text of a scalar.
func (v Value) helmScalar() (Kind, string) {
	if len(v) > 0 && v[0].flags&plain != 0 {
		return yaml11Scalar(v[0].text)
	}
	return v.Kind(), v.Text()
}

// helmKey returns the key of a map's entry: yes is "true", and 1.10 is "1.1".
func (v Value) helmKey() string {
	key := v[0].key
	if v[0].flags&plainKey == 0 {
		return key
	}
	switch kind, text := yaml11Scalar(key); {
	case kind == Null:
		return key
	case kind == Number && isJSONNumber(text):
		if _, err := strconv.ParseInt(strings.ReplaceAll(key, "_", ""), 0, 64); err != nil {
			f, _ := strconv.ParseFloat(text, 64)
			return strconv.FormatFloat(f, 'g', -1, 32)
		}
		fallthrough
	default:
		return text
	}
}

// KubernetesJSON returns v as JSON, read as kubectl and Helm read YAML.
func (v Value) KubernetesJSON() json.RawMessage { return v.appendKubernetesJSON(nil) }

func (v Value) appendKubernetesJSON(dst []byte) []byte {
	switch kind, text := v.helmScalar(); {
	case kind == Null:
		return append(dst, "null"...)
	case kind == List:
		dst = append(dst, '[')
		for item := range v.children {
			dst = item.appendKubernetesJSON(appendComma(dst))
		}
		return append(dst, ']')
	case kind == Map:
		last := make(map[string]*node)
		for entry := range v.children {
			last[entry.helmKey()] = &entry[0]
		}
		dst = append(dst, '{')
		for entry := range v.children {
			if key := entry.helmKey(); last[key] == &entry[0] {
				dst = entry.appendKubernetesJSON(append(AppendString(appendComma(dst), key), ':'))
			}
		}
		return append(dst, '}')
	case kind == String || kind == Number && !isJSONNumber(text):
		return AppendString(dst, text)
	default:
		return append(dst, text...)
	}
}
