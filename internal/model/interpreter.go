package model

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tenon-resolver/tenon/internal/expr"
)

// catalogRuleBytes bounds the distinct CEL rules of one catalog, and so the time
// that compiling them takes.
const catalogRuleBytes = 512 << 10

var errTooManyRules = fmt.Errorf("the CEL rules are %w: they are over %d KiB in all", ErrTooCostly, catalogRuleBytes>>10)

// interpreter holds what the bundles of one catalog share while they are read.
// It is safe for concurrent use.
type interpreter struct {
	types       map[string]*definedType
	constraints memo[entry, *Constraint]
	targets     memo[string, *Target]
	rules       memo[ruleKey, *expr.Rule]
	ruleBytes   atomic.Int64
}

type ruleKey struct {
	scope  expr.Scope
	source string
}

func (in *interpreter) rule(scope expr.Scope, source string) (*expr.Rule, error) {
	return in.rules.get(ruleKey{scope, source}, func() (*expr.Rule, error) {
		if len(source) <= expr.RuleBytes && in.ruleBytes.Add(int64(len(source))) > catalogRuleBytes {
			return nil, errTooManyRules
		}
		return expr.Compile(scope, source)
	})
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

// distinct drops, in place, each item that equals an earlier one.
func distinct[T comparable](items []T) []T {
	if len(items) < 2 {
		return items
	}
	seen := make(map[T]struct{})
	kept := items[:0]
	for _, item := range items {
		if _, ok := seen[item]; !ok {
			seen[item] = struct{}{}
			kept = append(kept, item)
		}
	}
	return kept
}
