package constraint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tenon-resolver/tenon/internal/expr"
	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
)

// catalogRuleBytes bounds the distinct CEL rules of one catalog, and so the time
// that compiling them takes.
const catalogRuleBytes = 512 << 10

var errTooManyRules = fmt.Errorf("the CEL rules are %w: they are over %d KiB in all", model.ErrTooCostly, catalogRuleBytes>>10)

// Reader reads the constraints of one catalog, and gives equal ones one pointer.
// It is safe for concurrent use.
type Reader struct {
	Types model.ConstraintTypes

	constraints memo[model.Declaration, *model.Constraint]
	targets     memo[string, *model.Target]
	rules       memo[ruleKey, *expr.Rule]
	ruleBytes   atomic.Int64
}

// ReadListed reads an element of a constraints list, where no key may be unknown.
func (r *Reader) ReadListed(raw json.RawMessage) (*model.Constraint, error) {
	d, err := model.ReadDeclaration(raw)
	if err != nil {
		return nil, err
	}
	if keys := r.Types[d.Type].Keys; keys != nil {
		f := jsonvalue.ReadFields(json.RawMessage(d.Value))
		f.Only(keys...)
		err = f.Err
	}
	var c *model.Constraint
	if err == nil {
		c, err = r.Read(d)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text.Excerpt(d.Type), err)
	}
	return c, nil
}

// Read returns the constraint that d declares. It ignores unknown keys in the value.
func (r *Reader) Read(d model.Declaration) (*model.Constraint, error) {
	return r.constraints.get(d, func() (c *model.Constraint, err error) {
		value := json.RawMessage(d.Value)
		if t, ok := r.Types[d.Type]; !ok {
			c = unknown(d.Type, r.Types)
		} else if c, err = t.Read(value, r.Compile); err != nil {
			return nil, err
		}
		c.Type, c.Value, c.Written, c.Message = d.Type, value, d, cmp.Or(d.Message, c.Message)
		if c.Intent, err = readIntent(d, c.Kind); err != nil {
			return nil, err
		}
		if d.When != "" {
			if c.When, err = r.Compile(expr.OverCluster, d.When); err != nil {
				return nil, fmt.Errorf("when: %w", err)
			}
		}
		if t := c.Target; t != nil {
			c.Target, _ = r.targets.get(t.Key(), func() (*model.Target, error) { return t, nil })
		}
		return c, nil
	})
}

type ruleKey struct {
	scope  expr.Scope
	source string
}

// Compile compiles each distinct rule once.
func (r *Reader) Compile(scope expr.Scope, source string) (*expr.Rule, error) {
	return r.rules.get(ruleKey{scope, source}, func() (*expr.Rule, error) {
		if len(source) <= expr.RuleBytes && r.ruleBytes.Add(int64(len(source))) > catalogRuleBytes {
			return nil, errTooManyRules
		}
		return expr.Compile(scope, source)
	})
}

// Err returns an error that wraps ErrTooCostly if there were too many rules in all.
func (r *Reader) Err() error {
	if r.ruleBytes.Load() > catalogRuleBytes {
		return errTooManyRules
	}
	return nil
}

// memo computes the value of each key once. The zero memo is empty.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() (V, error)
}

func (m *memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	m.mu.Lock()
	value := m.values[key]
	if value == nil {
		if m.values == nil {
			m.values = map[K]func() (V, error){}
		}
		value = sync.OnceValues(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}
