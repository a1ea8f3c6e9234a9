package config_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/config"
)

// drawSubschema draws any mix of keywords, with references to what drawSchema defines.
func drawSubschema(t *rapid.T, depth int) object {
	sub := func() any {
		if depth == 0 || drawInt(t, 4) == 0 {
			return drawOne(t, true, false)
		}
		return drawSubschema(t, depth-1)
	}
	schema := object{}
	for range 1 + drawInt(t, 3) {
		switch drawInt(t, 9) {
		case 0:
			schema[drawOne(t, "allOf", "anyOf", "oneOf", "prefixItems")] = []any{sub(), sub()}
		case 1, 2:
			schema[drawOne(t, "properties", "patternProperties", "dependentSchemas", "dependencies")] = object{drawOne(t, keys...): sub(), drawOne(t, keys...): sub()}
		case 3:
			schema[drawOne(t, "additionalProperties", "unevaluatedProperties")] = sub()
		case 4:
			schema[drawOne(t, "items", "unevaluatedItems", "contains", "propertyNames", "not")] = sub()
		case 5:
			schema["if"], schema[drawOne(t, "then", "else")] = sub(), sub()
		case 6:
			schema[drawOne(t, "$ref", "$dynamicRef")] = drawOne(t, "root", "root#/$defs/plain", "root#/$defs/inner", "#", "#node")
		case 7:
			schema["required"] = []any{drawOne(t, keys...)}
		default:
			schema[drawOne(t, "type", "const")] = drawOne(t, "object", "string", "array")
		}
	}
	return schema
}

func drawSchema(t *rapid.T) object {
	root, inner := drawSubschema(t, 2), drawSubschema(t, 1)
	anchor := drawOne(t, "$dynamicAnchor", "$anchor")
	root["$id"], root[anchor] = "https://example.invalid/root", "node"
	inner["$id"], inner[anchor] = "inner", "node"
	if root["properties"] == nil && drawInt(t, 2) == 0 {
		root["properties"] = object{drawOne(t, keys...): drawSubschema(t, 1)}
	}
	root["$defs"] = object{"plain": drawSubschema(t, 1), "inner": inner}
	return root
}

// The validator, given the schema as it was written, is the judge.
func TestProblemsAreTheValidatorsVerdict(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		schema := drawSchema(t)
		if drawInt(t, 4) == 0 {
			schema, _ = drawStrictSchema(t)
		}
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(nil)
		if err := compiler.AddResource("test:///schema", must(jsonschema.UnmarshalJSON(strings.NewReader(toJSON(schema))))); err != nil {
			t.Fatal(err)
		}
		valid := func(c *tenonv1.Config) bool {
			return compiler.MustCompile("test:///schema").Validate(valuesOf(c).GetValues().AsMap()) == nil
		}
		b := kiln(toJSON(object{"schema": schema}))
		req := request(drawLayers(t, "shared"), drawLayers(t, "own")...)
		got := configure(t, b, req)
		for _, r := range []config.Result{got, configure(t, kiln(toJSON(object{"schema": schema, "defaults": drawObject(t, 3, false)})), req)} {
			if valid(r.Config) != (len(r.Problems) == 0) || len(r.Warnings) > 0 {
				t.Fatalf("under %s, %v has the problems %q and warnings %v", toJSON(schema), valuesOf(r.Config), r.Problems, r.Warnings)
			}
		}
		if again := configure(t, b, req); !proto.Equal(got.Config, again.Config) || !slices.Equal(got.Problems, again.Problems) {
			t.Fatalf("under %s, first %v, then %v", toJSON(schema), got, again)
		}

		alone := request([]*tenonv1.ConfigLayer{layer("shared", drawObject(t, 3, false))})
		if pruned := configure(t, b, alone).Config.GetPruned(); len(pruned) > 0 && valid(configure(t, kiln(""), alone).Config) {
			t.Fatalf("under %s, %v is pruned from the valid %v", toJSON(schema), pruned, alone)
		}
	})
}
