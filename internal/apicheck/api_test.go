package apicheck

import (
	"flag"
	"fmt"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const (
	module = "github.com/tenon-resolver/tenon/"
	record = "testdata/api.txt"
)

var update = flag.Bool("update", false, "add what is new to the record")

// generated matches what protoc gives every message and enum, and its plumbing.
var generated = regexp.MustCompile(`^tenonv1: (method \S+ (Reset|String|ProtoMessage|ProtoReflect|Descriptor|EnumDescriptor|Enum|Number|Type|Get\w+)\(|var \w+_(name|value|proto) )`)

func TestReleasedAPIIsKept(t *testing.T) {
	now := exported(t)
	data, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	released := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range released {
		if !slices.Contains(now, line) {
			t.Errorf("released, but gone or changed: %s", line)
		}
	}
	for _, line := range now {
		if strings.Contains(line, "internal/") {
			t.Errorf("names an internal type: %s", line)
		} else if !*update && !slices.Contains(released, line) {
			t.Errorf("new, and permanent once `make baseline` records it: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(record, []byte(strings.Join(now, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// exported returns a sorted line for each thing that another module can use.
func exported(t *testing.T) []string {
	loaded, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes, Dir: "../.."}, "./...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("cannot load the module: ", err)
	}
	var lines []string
	for _, p := range loaded {
		if p.Name == "main" || strings.Contains(p.PkgPath, "/internal") {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			if object := p.Types.Scope().Lookup(name); object.Exported() {
				for _, line := range describe(object) {
					lines = append(lines, p.Name+": "+line)
				}
			}
		}
	}
	slices.Sort(lines)
	return slices.DeleteFunc(lines, generated.MatchString)
}

func describe(object types.Object) []string {
	spell := func(t types.Type) string {
		if s, ok := t.(*types.Signature); ok {
			t = types.NewSignatureType(nil, nil, nil, unnamed(s.Params()), unnamed(s.Results()), s.Variadic())
		}
		return strings.TrimPrefix(types.TypeString(t, func(p *types.Package) string { return strings.TrimPrefix(p.Path(), module) }), "func")
	}
	name := object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, spell(object.Type()), object.Val().ExactString())}
	case *types.Var:
		return []string{"var " + name + " " + spell(object.Type())}
	case *types.Func:
		return []string{"func " + name + spell(object.Type())}
	}

	var lines []string
	receiver := types.Type(types.NewPointer(object.Type()))
	switch underlying := object.Type().Underlying().(type) {
	case *types.Struct:
		lines = append(lines, "type "+name+" struct")
		for field := range underlying.Fields() {
			if field.Exported() {
				lines = append(lines, "field "+name+"."+field.Name()+" "+spell(field.Type()))
			}
		}
	case *types.Interface:
		// A new method breaks those who implement it. A gRPC service may grow all the same.
		if lines, receiver = append(lines, "type "+name+" interface"), object.Type(); object.Pkg().Name() != "tenonv1" {
			lines[0] += fmt.Sprintf(" of %d methods", underlying.NumMethods())
		}
	default:
		lines = append(lines, "type "+name+" "+spell(underlying))
	}
	for method := range types.NewMethodSet(receiver).Methods() {
		if method.Obj().Exported() {
			lines = append(lines, "method "+name+" "+method.Obj().Name()+spell(method.Type()))
		}
	}
	return lines
}

func unnamed(list *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range list.Variables() {
		vars = append(vars, types.NewParam(0, nil, "", v.Type()))
	}
	return types.NewTuple(vars...)
}
