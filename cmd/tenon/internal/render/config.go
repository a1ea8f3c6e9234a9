package render

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	mostSettings = 25 // shown of one document
	longestValue = 60 // bytes
)

// secretWords mark a setting whose value is kept off screens and build logs.
var secretWords = regexp.MustCompile(`(?i)secret|pass|pwd|token|credential|auth|key|dsn|://[^/"]*@|` +
	`docker.?c(onfig|fg)|kube.?config|private|connection.?string|salt|cookie|bearer|jwt|licen[cs]e`)

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{24,}`)

// looksEncoded reports whether s has base64 or a generated secret in it. Digests
// and long names rarely mix digits with both cases.
func looksEncoded(s string) bool {
	return slices.ContainsFunc(base64Run.FindAllString(s, -1), func(run string) bool {
		return strings.ContainsAny(run, "0123456789") && run != strings.ToLower(run) && run != strings.ToUpper(run)
	})
}

// configNotes says what a step changes of a package's configuration, and what
// was pruned from it.
func configNotes(e *entry) [][]cell {
	var rows [][]cell
	group := func(label cell, lines []string) {
		for _, line := range lines {
			rows = append(rows, []cell{label, {text: line}})
			label.text = ""
		}
	}
	if applied := e.before.GetConfig(); len(e.steps) > 0 && e.verb() != remove && e.Config.GetHash() != applied.GetHash() {
		if e.before != nil {
			group(cell{"layers", cyan}, layerChanges(applied.GetLayers(), e.Config.GetLayers()))
		}
		for _, document := range e.Config.GetDocuments() {
			group(cell{"config", cyan}, settings(document))
		}
	}
	var pruned []string
	for _, key := range e.Config.GetPruned() {
		pruned = append(pruned, fmt.Sprintf("%s, from %s: the schema forbids it", key.Path, key.Layer))
	}
	group(cell{"pruned", yellow}, pruned)
	return rows
}

// layerChanges compares the layers that were applied with the plan's.
func layerChanges(applied, planned []*tenonv1.LayerStatus) []string {
	name := func(l *tenonv1.LayerStatus) string { return joined("/", l.Kind, l.Name) }
	before := map[string]int{}
	for i, l := range applied {
		before[name(l)] = i
	}
	var changes, names []string
	var places []int
	for _, l := range planned {
		names = append(names, name(l))
		i, known := before[name(l)]
		if !known {
			changes = append(changes, name(l)+" is new")
			continue
		}
		delete(before, name(l))
		places = append(places, i)
		if hash := cmp.Or(applied[i].Hash, applied[i].LastAppliedHash); hash != "" && hash != l.Hash {
			changes = append(changes, name(l)+" has changed")
		}
	}
	for _, gone := range slices.Sorted(maps.Keys(before)) {
		changes = append(changes, gone+" is gone")
	}
	if !slices.IsSorted(places) {
		changes = append(changes, "the order is now "+strings.Join(names, ", "))
	}
	return changes
}

// settings lists what the layers make of the defaults, and which layer did.
func settings(document *tenonv1.ConfigDocument) []string {
	var lines []string
	var walk func(pointer jsontext.Pointer, value *structpb.Value)
	walk = func(pointer jsontext.Pointer, value *structpb.Value) {
		if fields := value.GetStructValue().GetFields(); len(fields) > 0 {
			for _, key := range slices.Sorted(maps.Keys(fields)) {
				walk(pointer.AppendToken(key), fields[key])
			}
		} else if _, deleted := value.GetKind().(*structpb.Value_NullValue); deleted {
			lines = append(lines, joined(" ", document.Kind, string(pointer), "is deleted"))
		} else if layers := appendOrigins(nil, document.Origins, pointer, value); layers != nil && len(lines) > mostSettings {
			lines = append(lines, "") // it is only counted
		} else if layers != nil {
			shown := showValue(document.Kind+string(pointer), value)
			lines = append(lines, joined(" ", document.Kind, string(pointer), "=", shown)+", from "+text.List(layers, "and", mostNames))
		}
	}
	walk("", structpb.NewStructValue(document.Overrides))
	if more := len(lines) - mostSettings; more > 1 {
		lines = append(lines[:mostSettings], fmt.Sprintf("and %d more, which -o yaml shows", more))
	}
	return lines
}

// appendOrigins adds the layers that set a value: several, for a list merged by key.
func appendOrigins(layers []string, origins map[string]string, pointer jsontext.Pointer, value *structpb.Value) []string {
	if layer, isLeaf := origins[string(pointer)]; isLeaf && !slices.Contains(layers, layer) {
		return append(layers, layer)
	}
	for i, item := range value.GetListValue().GetValues() {
		layers = appendOrigins(layers, origins, pointer.AppendToken(strconv.Itoa(i)), item)
	}
	fields := value.GetStructValue().GetFields()
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		layers = appendOrigins(layers, origins, pointer.AppendToken(key), fields[key])
	}
	return layers
}

func showValue(where string, value *structpb.Value) string {
	shown := compact(value)
	if _, isBool := value.GetKind().(*structpb.Value_BoolValue); !isBool && (secretWords.MatchString(where+" "+shown) || looksEncoded(shown)) {
		return "(hidden)"
	}
	return text.Clip(shown, longestValue)
}
