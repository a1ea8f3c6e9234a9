package config_test

import (
	"flag"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// TestMain seeds the property tests. The command line may say otherwise.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// Few keys and scalars, so that layers often meet.
var (
	keys    = []string{"a", "b", "c"}
	scalars = []any{1.0, 0.5, "1", "", true}
)

func drawInt(t *rapid.T, n int) int { return rapid.IntRange(0, n-1).Draw(t, "choice") }

func drawOne[T any](t *rapid.T, from ...T) T { return from[drawInt(t, len(from))] }

func drawValue(t *rapid.T, depth int, nulls bool) any {
	switch choice := drawInt(t, 6); {
	case choice < 2 && depth > 0:
		return drawObject(t, depth-1, nulls)
	case choice == 2 && depth > 0:
		items := make([]any, drawInt(t, 3))
		for i := range items {
			items[i] = drawValue(t, depth-1, nulls)
		}
		return items
	case choice == 3 && nulls:
		return nil
	}
	return drawOne(t, scalars...)
}

func drawObject(t *rapid.T, depth int, nulls bool) object {
	value := object{}
	for _, key := range keys {
		if drawOne(t, true, false) {
			value[key] = drawValue(t, depth, nulls)
		}
	}
	return value
}

func drawLayers(t *rapid.T, prefix string) []*tenonv1.ConfigLayer {
	layers := make([]*tenonv1.ConfigLayer, drawInt(t, 3))
	for i := range layers {
		layers[i] = layer(prefix+strconv.Itoa(i), drawObject(t, 3, true))
		layers[i].Strategy = tenonv1.ConfigStrategy(drawInt(t, 3))
	}
	return layers
}

// overlay is the plainest reading of a merge without listKeys.
func overlay(below, above any) any {
	switch above := above.(type) {
	case object:
		merged := object{}
		if below, ok := below.(object); ok {
			merged = maps.Clone(below)
		}
		for key, value := range above {
			if merged[key] = overlay(merged[key], value); value == nil {
				delete(merged, key)
			}
		}
		return merged
	case []any:
		items := make([]any, len(above))
		for i, item := range above {
			items[i] = overlay(nil, item)
		}
		return items
	}
	return above
}

// leavesOf returns the leaves under value, by JSON pointer.
func leavesOf(path string, value any) object {
	leaves := object{}
	switch value := value.(type) {
	case object:
		for key, field := range value {
			maps.Copy(leaves, leavesOf(path+"/"+key, field))
		}
	case []any:
		for i, item := range value {
			maps.Copy(leaves, leavesOf(path+"/"+strconv.Itoa(i), item))
		}
	}
	if len(leaves) == 0 && path != "" {
		leaves[path] = value
	}
	return leaves
}

func TestMergeAgreesWithAPlainReading(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		defaults := drawObject(t, 3, true)
		shared, own := drawLayers(t, "shared"), drawLayers(t, "own")
		d := valuesOf(configure(t, kiln(toJSON(object{"defaults": defaults})), request(shared, own...)).Config)

		base := overlay(nil, defaults)
		want, said := base, map[string]object{"defaults": leavesOf("", base)}
		for _, l := range slices.Concat(shared, own) {
			if l.GetStrategy() == tenonv1.ConfigStrategy_CONFIG_STRATEGY_REPLACE {
				want = base
			}
			want = overlay(want, l.GetValues().AsMap())
			said[l.GetName()] = leavesOf("", overlay(nil, l.GetValues().AsMap()))
		}
		if got := d.GetValues().AsMap(); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if got := overlay(base, d.GetOverrides().AsMap()); !reflect.DeepEqual(got, want) {
			t.Fatalf("the overrides give %v, want %v", got, want)
		}
		leaves := leavesOf("", want)
		if len(d.GetOrigins()) != len(leaves) {
			t.Fatalf("origins %v for the leaves %v", d.GetOrigins(), leaves)
		}
		for path, leaf := range leaves {
			if value, ok := said[d.GetOrigins()[path]][path]; !ok || !reflect.DeepEqual(value, leaf) {
				t.Fatalf("%s does not come from %q", path, d.GetOrigins()[path])
			}
		}
	})
}

// split returns two layers that merge to doc. The lower also has values that the
// upper overwrites or deletes.
func split(t *rapid.T, doc object) (lower, upper object) {
	lower, upper = object{}, object{}
	for _, key := range keys {
		value, ok := doc[key]
		inner, isMap := value.(object)
		switch {
		case drawOne(t, true, false) && ok:
			lower[key] = value
		case isMap:
			lower[key], upper[key] = split(t, inner)
		default:
			lower[key], upper[key] = drawValue(t, 1, false), value
		}
	}
	return lower, upper
}

// shuffled writes an object with its keys in any order.
func shuffled(t *rapid.T, value any) string {
	fields, ok := value.(object)
	if !ok {
		return toJSON(value)
	}
	var members []string
	for _, key := range rapid.Permutation(slices.Sorted(maps.Keys(fields))).Draw(t, "order") {
		members = append(members, toJSON(key)+": "+shuffled(t, fields[key]))
	}
	return "{" + strings.Join(members, ", ") + "}"
}

func TestEqualDocumentsHashAlike(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		doc, other := drawObject(t, 3, false), layer("other", drawObject(t, 1, false))
		other.Kind = "deploy"
		want := configure(t, kiln(""), request(nil, layer("whole", doc), other)).Config.GetHash()

		rest, top := split(t, doc)
		defaults, middle := split(t, rest)
		b := kiln(`{"defaults": ` + shuffled(t, defaults) + `}`)
		empty := &tenonv1.ConfigLayer{Name: "empty", Kind: "proxy"}
		req := request([]*tenonv1.ConfigLayer{other, layer("middle", middle)}, empty, layer("top", top))
		if got := configure(t, b, req).Config; got.GetHash() != want {
			t.Fatalf("%v does not hash as %v", got, doc)
		}
	})
}

func TestDifferentDocumentsHashApart(t *testing.T) {
	seen := map[string]string{} // the documents of every case so far, by hash
	rapid.Check(t, func(t *rapid.T) {
		var layers []*tenonv1.ConfigLayer
		documents := object{}
		for _, kind := range []string{"", "a"} {
			if doc := drawObject(t, drawInt(t, 3), false); len(doc) > 0 {
				documents[kind] = doc
				layers = append(layers, layer("mine", doc))
				layers[len(layers)-1].Kind = kind
			}
		}
		hash := configure(t, kiln("{}"), request(nil, layers...)).Config.GetHash()
		if before, ok := seen[hash]; ok && before != toJSON(documents) {
			t.Fatalf("%s and %s hash alike", before, toJSON(documents))
		}
		seen[hash] = toJSON(documents)
	})
}

// strictSchema draws schemas that forbid the key z, each in one of many ways.
type strictSchema struct {
	t    *rapid.T
	defs object
}

// draw returns the schema of a map, and a map that has only keys which it forbids.
func (s strictSchema) draw(depth int) (schema, forbidden object) {
	t := s.t
	properties := object{}
	forbidden = object{}
	for _, key := range keys {
		switch choice := drawInt(t, 5); {
		case choice == 0 && depth > 0:
			properties[key], forbidden[key] = s.draw(depth - 1)
		case choice == 1 && depth > 0:
			item, inItem := s.draw(depth - 1)
			properties[key], forbidden[key] = object{"items": item}, []any{inItem}
		case choice == 2:
			properties[key] = object{"type": drawOne(t, "number", "string", "object")}
		case choice == 3:
			properties[key] = true
		}
	}
	if len(forbidden) == 0 || drawOne(t, true, false) {
		forbidden["z"] = drawValue(t, 1, true)
	}

	open := object{"properties": properties}
	closed := object{"properties": properties, "additionalProperties": false}
	needs := func(key string) object { return object{"required": []any{key}} }
	schema = drawOne(t,
		closed,
		object{"allOf": []any{open}, "unevaluatedProperties": false},
		object{"properties": properties, "patternProperties": object{"^z": false}},
		object{"properties": properties, "propertyNames": object{"maxLength": 1, "pattern": "[a-c]"}},
		object{"properties": properties, "not": needs("z")},
		object{"anyOf": []any{false, object{"allOf": []any{closed, needs("a")}}, closed}},
		object{"oneOf": []any{object{"type": "string"}, closed}},
		object{"if": needs("a"), "then": closed, "else": object{"allOf": []any{open}, "unevaluatedProperties": false}},
		object{"allOf": []any{closed}, "if": needs("z"), "then": object{"properties": object{"a": false}}, "else": object{"properties": object{"b": false}}},
	)
	if drawOne(t, true, false) {
		name := strconv.Itoa(len(s.defs))
		s.defs[name], schema = schema, object{"$ref": "#/$defs/" + name}
	}
	return schema, forbidden
}

func drawStrictSchema(t *rapid.T) (schema, forbidden object) {
	s := strictSchema{t, object{}}
	schema, forbidden = s.draw(2)
	return object{"allOf": []any{schema}, "$defs": s.defs}, forbidden
}

func TestForbiddenKeysChangeNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema, forbidden := drawStrictSchema(t)
		b := kiln(toJSON(object{"schema": schema, "defaults": drawObject(t, 2, true)}))
		req := request(drawLayers(t, "shared"), drawLayers(t, "own")...)
		before := configure(t, b, req)

		extra := layer("extra", forbidden)
		extra.Strategy = tenonv1.ConfigStrategy(drawInt(t, 3))
		req.SharedConfig = slices.Insert(req.SharedConfig, drawInt(t, len(req.SharedConfig)+1), extra)
		after := configure(t, b, req)

		if after.Config.GetHash() != before.Config.GetHash() || after.Reconfigure != before.Reconfigure || !slices.Equal(after.Problems, before.Problems) {
			t.Fatalf("%v changed %v to %v", forbidden, before, after)
		}
		if d := valuesOf(before.Config); d != nil && !proto.Equal(d, valuesOf(after.Config)) {
			t.Fatalf("%v changed %v to %v", forbidden, d, valuesOf(after.Config))
		}
		if !slices.ContainsFunc(after.Config.GetPruned(), func(p *tenonv1.PrunedKey) bool { return p.GetLayer() == "extra" }) {
			t.Fatalf("nothing of %v is reported as pruned", forbidden)
		}
	})
}
