package config

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/helm"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// defaultsName stands for a bundle's defaults among origins.
const defaultsName = "defaults"

// compiled is a bundle's defaults, schema and subcharts, ready for use. It is immutable.
type compiled struct {
	defaults  *node
	schema    *compiledSchema
	umbrella  *helm.Umbrella // nil if it has no subcharts, and declares none
	subcharts map[*helm.Chart]func() *compiledSchema
	missing   []string // the messages of SubchartMissing warnings
	size      int      // of the JSON that it was made from
}

// compiledSchema is the schema of a bundle or of a subchart.
type compiledSchema struct {
	*schema.Schema          // nil if there is none, or it does not compile
	problem        string   // why it, or the defaults, cannot be used
	unresolved     []string // the messages of SchemaUnresolved warnings
}

var (
	noDefaults = newMap(map[string]*node{}, &layer{})
	noConfig   = &compiled{defaults: noDefaults, schema: &compiledSchema{}}
)

// compileBundle fails only if what b left on disk cannot be read.
func compileBundle(b *model.Bundle) (*compiled, error) {
	b, err := b.Whole()
	if err != nil {
		return nil, err
	}
	c := &compiled{size: len(b.Config.Defaults) + len(b.Config.Schema) + len(b.Config.Subcharts)}
	if c.defaults, err = readDefaults(b.Config.Defaults); err != nil {
		c.defaults, c.schema = noDefaults, &compiledSchema{problem: fmt.Sprintf("The defaults of %s cannot be used: %v.", b.Name, err)}
		return c, nil
	}
	if b.Config.Subcharts == nil {
		c.schema = compileSchema(b.Config.Schema, b.Name, b.Catalog, c.defaults.plain())
		return c, nil
	}
	chart, err := helm.Read(b.Config.Defaults, b.Config.Subcharts)
	if err != nil { // b is invalid, and is here only because it is installed
		c.schema = &compiledSchema{problem: fmt.Sprintf("The subcharts of %s cannot be used: %v.", b.Name, err)}
		return c, nil
	}
	c.umbrella, c.subcharts = helm.NewUmbrella(chart), map[*helm.Chart]func() *compiledSchema{}
	usual := c.umbrella.Prepare(schema.NewBudget(context.Background()))
	c.schema = compileSchema(b.Config.Schema, b.Name, b.Catalog, usual[chart])
	c.addSubcharts(chart, b.Name, b.Catalog, usual)
	for _, path := range c.umbrella.Missing() {
		c.missing = append(c.missing, fmt.Sprintf("%s declares the subchart %s, which is not in its charts folder. Helm needs it, and tenon cannot check %s against its schema.",
			b.Name, text.Quote(path[len(path)-1]), text.Pointer(schema.Pointer(path))))
	}
	return c, nil
}

// addSubcharts has the schema of each chart below parent compiled on first use.
func (c *compiled) addSubcharts(parent *helm.Chart, bundle string, catalog *model.Catalog, usual map[*helm.Chart]helm.Values) {
	for _, sub := range parent.Subcharts {
		c.subcharts[sub] = sync.OnceValue(func() *compiledSchema {
			return compileSchema(json.RawMessage(sub.Schema), fmt.Sprintf("the subchart %s of %s", text.Quote(sub.Name), bundle), catalog, usual[sub])
		})
		c.addSubcharts(sub, bundle, catalog, usual)
	}
}

func compileSchema(raw json.RawMessage, owner string, catalog *model.Catalog, usual any) *compiledSchema {
	if isAbsent(raw) {
		return &compiledSchema{}
	}
	s, err := schema.Compile(raw, catalog.Schema)
	if err != nil {
		return &compiledSchema{problem: fmt.Sprintf("The schema of %s cannot be used: %v.", owner, err)}
	}
	s.Expect(usual)
	c := &compiledSchema{Schema: s}
	for _, missing := range s.Unresolved {
		c.unresolved = append(c.unresolved, fmt.Sprintf("The schema of %s %s.", owner, missing))
	}
	return c
}

func isAbsent(raw json.RawMessage) bool {
	return len(raw) == 0 || string(raw) == "null"
}

// readDefaults returns defaults without their nulls.
func readDefaults(raw json.RawMessage) (*node, error) {
	if isAbsent(raw) {
		return noDefaults, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var plain map[string]any
	if decoder.Decode(&plain) != nil {
		return nil, errors.New("they are not a JSON object")
	}
	if path, found := findInexact(raw); found {
		return nil, fmt.Errorf("%s %s", text.Pointer(path), inexactInteger)
	}
	values, err := structpb.NewStruct(plain)
	if err != nil {
		return nil, errors.New("they hold a number that is too large for a double")
	}
	l := &layer{layerID: layerID{name: defaultsName}, role: roleDefaults}
	if err := l.readValues(values); err != nil {
		return nil, err
	}
	defaults := merge(schema.NewBudget(context.Background()), "", []*node{l.values})
	defaults.memoize()
	return defaults, nil
}

// findInexact returns the pointer to the first integer that a double would round.
func findInexact(raw json.RawMessage) (jsontext.Pointer, bool) {
	d := jsontext.NewDecoder(bytes.NewBuffer(raw))
	for token, err := d.ReadToken(); err == nil; token, err = d.ReadToken() {
		if token.Kind() == '0' && isInexact(token.String()) {
			return d.StackPointer(), true
		}
	}
	return "", false
}

func isInexact(number string) bool {
	x, _ := strconv.ParseFloat(number, 64)
	return !strings.ContainsAny(number, ".eE") && strconv.FormatFloat(x, 'f', 0, 64) != number
}
