package expr

// cel-go's own cost tracker charges a call after it has run, prices a call on
// dyn operands at 1 whatever their size, and takes time quadratic in the length
// of a loop. So rules carry meters instead, which charge before the work is done:
// one unit for each node of the rule that a turn of a loop may run, and one for
// each element, or 16 bytes, of a value that is traversed or copied.

import (
	"cmp"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"
)

const (
	bytesPerUnit = 16
	// evaluationVar leads a meter to its evaluation. No rule can spell it.
	evaluationVar = "@evaluation"
)

// evaluation is the state of one run of a rule.
type evaluation struct {
	Input
	cost int64
}

func (e *evaluation) Parent() interpreter.Activation { return nil }

func (e *evaluation) ResolveName(name string) (any, bool) {
	var v ref.Val
	switch name {
	case evaluationVar:
		return e, true
	case propertiesVar:
		v = e.Properties.val
	case valueVar:
		v = e.Value.val
	case bundleVar:
		v = e.Bundle.val
	case clusterVar:
		if e.Cluster != nil {
			v = e.Cluster.val
		}
	}
	return v, v != nil
}

// charge adds to the cost. Past the limit it unwinds to cel-go's Eval, as that
// library's own limit does: a CEL error could be absorbed by || or &&.
func (e *evaluation) charge(cost int64) {
	if e.cost += cost; e.cost > CostLimit {
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded, Message: ErrTooCostly.Error()})
	}
}

// chargeSize charges rate for each unit of v's size, at any depth.
func (e *evaluation) chargeSize(v ref.Val, rate int64) {
	e.charge(rate)
	switch v := v.(type) {
	case types.String:
		e.charge(rate * int64(len(v)/bytesPerUnit))
	case types.Bytes:
		e.charge(rate * int64(len(v)/bytesPerUnit))
	case traits.Mapper:
		for it := v.Iterator(); it.HasNext() == types.True; {
			key := it.Next()
			e.chargeSize(key, rate)
			e.chargeSize(v.Get(key), rate)
		}
	case traits.Lister:
		for it := v.Iterator(); it.HasNext() == types.True; {
			e.chargeSize(it.Next(), rate)
		}
	}
}

// meter stands in for the expression that it wraps. Its function charges for
// that expression's value, and may put an equivalent in its place.
type meter struct {
	interpreter.InterpretableV2
	pass meterFunc
}

type meterFunc func(*evaluation, ref.Val) ref.Val

func (m *meter) Eval(vars interpreter.Activation) ref.Val { return m.Exec(interpreter.AsFrame(vars)) }

func (m *meter) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	run, _ := frame.ResolveName(evaluationVar)
	return m.pass(run.(*evaluation), m.InterpretableV2.Exec(frame))
}

func flatCharge(cost int64) meterFunc {
	return func(e *evaluation, v ref.Val) ref.Val {
		e.charge(cost)
		return v
	}
}

func sizeCharge(rate int64) meterFunc {
	return func(e *evaluation, v ref.Val) ref.Val {
		e.chargeSize(v, rate)
		return v
	}
}

// shallowCharge is for an operand whose elements, if it has any, are not read.
func shallowCharge(e *evaluation, v ref.Val) ref.Val {
	if s, ok := v.(types.String); ok {
		e.chargeSize(s, 1)
	}
	return v
}

// containerCharge is for the right side of in, which scans a list but not a map.
func containerCharge(e *evaluation, v ref.Val) ref.Val {
	if list, ok := v.(traits.Lister); ok {
		e.chargeSize(list, 1)
	}
	return v
}

// versionCharge is for an operand of semver_compare.
func versionCharge(e *evaluation, v ref.Val) ref.Val {
	e.chargeSize(v, parseRate)
	if s, ok := v.(types.String); ok && e.Cluster != nil {
		for _, platform := range e.Cluster.platforms {
			if platform.Given == string(s) {
				return types.String(platform.Plain)
			}
		}
	}
	return v
}

// sortedRange is for the range of a loop. It turns a map into its sorted keys, so
// that neither a result nor a cost depends on Go's map order.
func sortedRange(e *evaluation, v ref.Val) ref.Val {
	m, ok := v.(traits.Mapper)
	if !ok {
		return v
	}
	size := m.Size().(types.Int)
	e.charge(int64(size))
	keys := make([]ref.Val, 0, size)
	for it := m.Iterator(); it.HasNext() == types.True; {
		key := it.Next()
		switch key.(type) {
		case types.String, types.Int, types.Uint, types.Bool:
		default:
			return types.NewErr("a map's keys must be strings, integers or booleans")
		}
		keys = append(keys, key)
	}
	slices.SortFunc(keys, func(a, b ref.Val) int {
		if order := cmp.Compare(a.Type().TypeName(), b.Type().TypeName()); order != 0 {
			return order
		}
		return int(a.(traits.Comparer).Compare(b).(types.Int))
	})
	return types.NewRefValList(adapter, keys)
}

// meters holds the function of each meter in a rule, by the id of its node.
type meters map[int64]meterFunc

// install is the decorator that swaps a placeholder call for its meter.
func (m meters) install(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	if call, ok := node.(interpreter.InterpretableCall); ok && call.Function() == meterFunction {
		return &meter{call.Args()[0], m[call.ID()]}, nil
	}
	return node, nil
}
