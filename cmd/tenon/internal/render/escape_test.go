package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/structpb"
	"pgregory.net/rapid"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const (
	controls = "\x1b\a\r\x00\x7f\u009b\u0085\u202e\u2028"
	markup   = `"]; evil [label=<b>\N&amp;\`
	awkward  = "mark" + controls + markup
)

// filled returns m with awkward in every string, one item in every list, and
// the given number in every enum.
func filled[M proto.Message](m M, enum protoreflect.EnumNumber) M {
	fill(m.ProtoReflect(), enum)
	return m
}

func fill(m protoreflect.Message, enum protoreflect.EnumNumber) {
	if value, ok := m.Interface().(*structpb.Value); ok {
		value.Kind = &structpb.Value_StringValue{StringValue: awkward}
		return
	}
	set := func(field protoreflect.FieldDescriptor, v protoreflect.Value) protoreflect.Value {
		switch field.Kind() {
		case protoreflect.StringKind:
			return protoreflect.ValueOfString(awkward)
		case protoreflect.EnumKind:
			return protoreflect.ValueOfEnum(enum)
		case protoreflect.MessageKind:
			fill(v.Message(), enum)
		}
		return v
	}
	for i, fields := 0, m.Descriptor().Fields(); i < fields.Len(); i++ {
		switch field := fields.Get(i); {
		case field.IsMap():
			entries := m.Mutable(field).Map()
			entries.Set(protoreflect.ValueOfString(awkward).MapKey(), set(field.MapValue(), entries.NewValue()))
		case field.IsList():
			list := m.Mutable(field).List()
			list.Append(set(field, list.NewElement()))
		default:
			m.Set(field, set(field, m.NewField(field)))
		}
	}
}

func drawn(style Style, draw func(*Page)) func(io.Writer) error {
	p := &Page{Style: style}
	draw(p)
	return p.Print
}

func TestNoControlCharacterGetsOut(t *testing.T) {
	// The enums go one past the last state, as from a later server.
	for enum := range protoreflect.EnumNumber(len(tenonv1.State_name) + 1) {
		req, plan := filled(&tenonv1.ResolveRequest{}, enum), filled(&tenonv1.ResolveResponse{}, enum)
		for name, write := range map[string]func(io.Writer) error{
			"plan":     drawn(Style{}, func(p *Page) { Plan(p, req, plan) }),
			"wrapped":  drawn(Style{Width: 50}, func(p *Page) { Plan(p, req, plan) }),
			"dot":      func(w io.Writer) error { return Dot(w, req, plan) },
			"json":     func(w io.Writer) error { return JSON(w, plan) },
			"line":     func(w io.Writer) error { return JSONLine(w, plan) },
			"yaml":     func(w io.Writer) error { return YAML(w, plan) },
			"solution": drawn(Style{}, func(p *Page) { Solution(p, filled(&tenonv1.SolveResponse{}, enum)) }),
			"check":    drawn(Style{}, func(p *Page) { Check(p, filled(&tenonv1.CheckCatalogResponse{}, enum), isLost) }),
			"catalogs": drawn(Style{}, func(p *Page) { Catalogs(p, filled(&tenonv1.ListCatalogsResponse{}, enum)) }),
			"packages": drawn(Style{}, func(p *Page) { Packages(p, filled(&tenonv1.ListPackagesResponse{}, enum)) }),
			"package":  drawn(Style{}, func(p *Page) { Package(p, filled(&tenonv1.GetPackageResponse{}, enum)) }),
			"batch":    func(w io.Writer) error { return BatchLine(w, filled(&tenonv1.ResolveBatchResponse{}, enum)) },
		} {
			var out strings.Builder
			must(t, write(&out))
			if got := out.String(); strings.ContainsAny(got, controls) || !strings.Contains(got, "mark") {
				t.Errorf("%s, with enums at %d:\n%q", name, enum, got)
			}
		}
	}
}

func TestDotLabelsAreOnlyText(t *testing.T) {
	var out strings.Builder
	must(t, Dot(&out, nil, filled(&tenonv1.ResolveResponse{}, 1)))
	inertString := regexp.MustCompile(`"([^"\\<>&]|\\[\\n]|&(amp|lt|gt|quot);)*"`)
	if rest := inertString.ReplaceAllString(out.String(), ""); !strings.Contains(out.String(), "evil") || strings.ContainsAny(rest, `"\<&`) || strings.Contains(rest, "evil") {
		t.Errorf("text has become markup:\n%s", out.String())
	}
}

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"plain café ✓":   "plain café ✓",
		"a\r\nb\tc\n":    "a b c",
		"\x1b[2Jcleared": `\u001b[2Jcleared`,
		"not \x9b UTF-8": "not \ufffd UTF-8",
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
	}
}

// tenon reads YAML 1.2 and kubectl YAML 1.1, and each must get back what was written.
func TestYAMLAndJSONReadBack(t *testing.T) {
	pieces := []string{"yes", "No", "n", "null", "True", "~", "4.10", "1e3", "0x1f", "1:30", "2026-01-02", "<<", "=", "- ", ": ", " #", "a", "é", "😀", " ", "\n", "\t", "---", "{", "'", `"`, `\`, "\ufeff", "\u00a0", "\u202e", controls}
	word := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 4), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		m := &tenonv1.Cluster{Labels: rapid.MapOf(word, word).Draw(t, "labels"), Apis: rapid.SliceOf(word).Draw(t, "apis")}
		canonical, _ := protojson.Marshal(m)
		for _, write := range []func(io.Writer, proto.Message) error{YAML, JSON} {
			var out bytes.Buffer
			if err := write(&out, m); err != nil {
				t.Fatal(err)
			}
			back := &tenonv1.Cluster{}
			if err := decode.Message("out", out.Bytes(), back); err != nil || !proto.Equal(back, m) {
				t.Fatalf("tenon reads %v, %v from:\n%s", back, err, &out)
			}
			if asKubectl, err := kubeyaml.YAMLToJSON(out.Bytes()); err != nil || !sameJSON(asKubectl, canonical) {
				t.Fatalf("kubectl reads %s, %v from:\n%s", asKubectl, err, &out)
			}
		}
	})
}

func TestYAMLInPiecesIsTheSameYAML(t *testing.T) {
	words := rapid.SampledFrom([]string{"a", "", "on", "a: {}", "two\n\n lines", " indented\nline\n", "kept\n\n", "\n", "\u2028", strings.Repeat("long ", 40)})
	var value func(t *rapid.T, depth int) string
	value = func(t *rapid.T, depth int) string {
		kind := rapid.IntRange(0, min(depth, 2)).Draw(t, "kind")
		if kind == 0 {
			return strconv.Quote(words.Draw(t, "text"))
		}
		var members []string
		for _, key := range rapid.SliceOfNDistinct(words, 0, 3, rapid.ID).Draw(t, "keys") {
			members = append(members, []string{"", strconv.Quote(key) + ": "}[kind-1]+value(t, depth-1))
		}
		return fmt.Sprintf([]string{"[ %s]", "{ %s}"}[kind-1], strings.Join(members, ", "))
	}
	rapid.Check(t, func(t *rapid.T) {
		data := []byte(`{"first":` + value(t, 5) + `,"last":` + value(t, 5) + "}")
		var whole, pieces bytes.Buffer
		if err := cmp.Or(writeInPieces(&whole, data, len(data)), writeInPieces(&pieces, data, rapid.IntRange(0, 300).Draw(t, "piece"))); err != nil {
			t.Fatal(err)
		}
		if back, err := kubeyaml.YAMLToJSON(pieces.Bytes()); err != nil || !sameJSON(back, data) {
			t.Fatalf("kubectl reads %s, %v from:\n%s", back, err, &pieces)
		}
		// Only after a key that needs a line of its own does a value start elsewhere.
		if !strings.Contains(whole.String(), "? ") && whole.String() != pieces.String() {
			t.Fatalf("whole:\n%s\nin pieces:\n%s", &whole, &pieces)
		}
	})
}

func TestExponentsAreNumbersInYAML11(t *testing.T) {
	var out strings.Builder
	must(t, Document(&out, []byte(`[1e-7, -2E5, 1e+21, 1.5e3, 1.5e-9, 10, "1e-7"]`)))
	if want := "---\n- 1.0e-7\n- -2.0E+5\n- 1.0e+21\n- 1.5e+3\n- 1.5e-9\n- 10\n- \"1e-7\"\n"; out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", out.String(), want)
	}
}

func TestSecretsAreHiddenFromText(t *testing.T) {
	for setting, hidden := range map[[2]string]bool{
		{"/pull/.dockerconfigjson", "e30="}:                                   true,
		{"/dockercfg", "e30="}:                                                true,
		{"/remote/kubeconfig", "apiVersion: v1"}:                              true,
		{"/smtp/pass", "word"}:                                                true,
		{"/registry/config", "eyJhdXRocyI6eyJhLmV4YW1wbGUiOnt9fX0="}:          true,
		{"/alerts/url", "https://chat.example/T01/B02/x7Yq2LmN9pQr4StU"}:      true,
		{"/image", "registry.example/app@sha256:" + strings.Repeat("0f", 32)}: false,
		{"/strategy", "PreferredDuringSchedulingIgnoredDuringExecution"}:      false,
	} {
		if got := showValue(setting[0], structpb.NewStringValue(setting[1])); (got == "(hidden)") != hidden {
			t.Errorf("%s is shown as %s", setting[0], got)
		}
	}
}

func sameJSON(a, b []byte) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

func TestDocumentKeepsOrderAndDigits(t *testing.T) {
	var out strings.Builder
	must(t, Document(&out, []byte(`{"kind":"A","apiVersion":"v1","max":9223372036854775807,"e":[],"m":{},"z":null,"on":true}`)))
	const want = "---\nkind: A\napiVersion: v1\nmax: 9223372036854775807\ne: []\nm: {}\nz: null\n\"on\": true\n"
	if out.String() != want {
		t.Errorf("got:\n%s\nwant:\n%s", out.String(), want)
	}
}
