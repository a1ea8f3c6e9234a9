package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/expr"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// entry is a constraint as it is written, with its value in canonical JSON.
type entry struct{ typ, value, intent, message, when string }

// readEntry reads an element of a constraints list.
func readEntry(raw json.RawMessage) (entry, error) {
	f := readFields(raw)
	f.only("type", "value", "intent", "message", "when")
	value := f.raw("value")
	if value == nil {
		value = jsonNull
	}
	e := entry{f.need("type"), string(value), f.text("intent"), f.text("message"), f.text("when")}
	return e, f.err
}

// listedConstraint interprets an element of a constraints list, where no key may
// be unknown.
func (in *interpreter) listedConstraint(raw json.RawMessage) (*Constraint, error) {
	e, err := readEntry(raw)
	if err != nil {
		return nil, err
	}
	if t := builtinTypes[e.typ]; t != nil && t.keys != nil {
		f := readFields(json.RawMessage(e.value))
		f.only(t.allKeys()...)
		err = f.err
	}
	var c *Constraint
	if err == nil {
		c, err = in.constraint(e)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", clip(e.typ), err)
	}
	return c, nil
}

// constraint returns the one Constraint for e.
func (in *interpreter) constraint(e entry) (*Constraint, error) {
	return in.constraints.get(e, func() (*Constraint, error) {
		value := json.RawMessage(e.value)
		c, err := in.demand(e.typ, value)
		if err != nil {
			return nil, err
		}
		c.Type, c.Value, c.written = e.typ, value, e
		if e.message != "" {
			c.Message = e.message
		}
		if c.Intent, err = entryIntent(e, c.Kind); err != nil {
			return nil, err
		}
		if e.when != "" {
			if c.when, err = in.rule(expr.OverCluster, e.when); err != nil {
				return nil, fmt.Errorf("when: %w", err)
			}
		}
		if t := c.Target; t != nil {
			c.Target, _ = in.targets.get(t.key, func() (*Target, error) { return t, nil })
		}
		return c, nil
	})
}

// entryIntent reads an entry's intent, from the entry or from its value.
func entryIntent(e entry, kind Kind) (tenonv1.Intent, error) {
	names := []string{e.intent}
	if e.value[0] == '{' {
		f := readFields(json.RawMessage(e.value))
		inner := f.text("intent")
		// Nothing is known of what an unknown type keeps in its value.
		if _, err := parseIntent(inner); kind != Unknown || f.err == nil && err == nil {
			if f.err != nil {
				return 0, f.err
			}
			names = append(names, inner)
		}
	}
	intent := tenonv1.Intent_INTENT_REQUIRED
	for i, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		parsed, err := parseIntent(name)
		if err != nil {
			return 0, err
		}
		if i > 0 && parsed != intent {
			return 0, fmt.Errorf("intent is %s, but value.intent is %s", e.intent, name)
		}
		intent = parsed
	}
	return intent, nil
}

func parseIntent(name string) (tenonv1.Intent, error) {
	const prefix = "INTENT_"
	if intent := tenonv1.Intent_value[prefix+strings.TrimPrefix(strings.ToUpper(name), prefix)]; intent != 0 {
		return tenonv1.Intent(intent), nil
	}
	return 0, fmt.Errorf("unknown intent %q%s", clip(name), hint(name, []string{"Required", "Recommended", "Optional", "Suggested"}))
}
