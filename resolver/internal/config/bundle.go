package config

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// defaultsName stands for a bundle's defaults among origins.
const defaultsName = "defaults"

// compiled is a bundle's tenon.config property, ready for use. It is immutable.
type compiled struct {
	defaults   *node
	schema     *schema.Schema // nil if there is none, or it does not compile
	problems   []string
	unresolved []string // the messages of SchemaUnresolved warnings
}

var (
	noDefaults = newMap(map[string]*node{}, &layer{})
	noConfig   = &compiled{defaults: noDefaults}
)

// compileBundle compiles the tenon.config property of b.
func compileBundle(b *model.Bundle) *compiled {
	b, err := b.Whole()
	if err != nil {
		return &compiled{defaults: noDefaults, problems: []string{err.Error()}}
	}
	defaults, err := readDefaults(b.Config.Defaults)
	if err != nil {
		return &compiled{defaults: noDefaults, problems: []string{fmt.Sprintf("The defaults of %s cannot be used: %v.", b.Name, err)}}
	}
	c := &compiled{defaults: defaults}
	if isAbsent(b.Config.Schema) {
		return c
	}
	if c.schema, err = schema.Compile(b.Config.Schema, b.Catalog.Schema); err != nil {
		c.problems = []string{fmt.Sprintf("The schema of %s cannot be used: %v.", b.Name, err)}
		return c
	}
	for _, missing := range c.schema.Unresolved() {
		c.unresolved = append(c.unresolved, fmt.Sprintf("The schema of %s %s.", b.Name, missing))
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
	if path, found := findInexact(plain, ""); found {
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
	return merge(schema.NewBudget(context.Background()), "", []*node{l.values}), nil
}

// findInexact returns the pointer to the first integer that a double would round.
func findInexact(value any, path jsontext.Pointer) (jsontext.Pointer, bool) {
	switch value := value.(type) {
	case json.Number:
		x, _ := value.Float64()
		return path, !strings.ContainsAny(string(value), ".eE") && strconv.FormatFloat(x, 'f', 0, 64) != string(value)
	case []any:
		for i, item := range value {
			if at, found := findInexact(item, path.AppendToken(strconv.Itoa(i))); found {
				return at, true
			}
		}
	case map[string]any:
		for _, name := range sortedKeys(value) {
			if at, found := findInexact(value[name], path.AppendToken(name)); found {
				return at, true
			}
		}
	}
	return "", false
}
