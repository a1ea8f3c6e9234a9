package expr

import (
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
)

const (
	// meterFunction names the placeholder call around a metered expression.
	meterFunction = "@meter"
	// How much dearer than a plain traversal it is to parse a value, and to
	// compile or run a regular expression.
	parseRate   = 8
	patternRate = 64
)

// rewriter wraps nodes of a syntax tree in calls, in place.
type rewriter struct {
	ast.ExprFactory
	lastID int64
	meters meters
}

func newRewriter(tree *ast.AST) *rewriter {
	return &rewriter{ExprFactory: ast.NewExprFactory(), lastID: ast.MaxID(tree), meters: meters{}}
}

func (r *rewriter) call(function string, arg ast.Expr) ast.Expr {
	r.lastID++
	return r.NewCall(r.lastID, function, arg)
}

func (r *rewriter) metered(e ast.Expr, pass meterFunc) ast.Expr {
	call := r.call(meterFunction, e)
	r.meters[call.ID()] = pass
	return call
}

// mapEntries replaces each key and value of the map literal e.
func (r *rewriter) mapEntries(e ast.Expr, key, value func(ast.Expr) ast.Expr) {
	entries := make([]ast.EntryExpr, e.AsMap().Size())
	for i, entry := range e.AsMap().Entries() {
		pair := entry.AsMapEntry()
		entries[i] = r.NewMapEntry(entry.ID(), key(pair.Key()), value(pair.Value()), pair.IsOptional())
	}
	e.SetKindCase(r.NewMap(e.ID(), entries))
}

// typeKeysAsDyn wraps each computed map key in dyn(). Otherwise {a: a} doubles the
// size of a type, and a short rule takes exponential time to check.
func typeKeysAsDyn(tree *ast.AST) {
	r := newRewriter(tree)
	asDyn := func(key ast.Expr) ast.Expr {
		if key.Kind() == ast.LiteralKind {
			return key
		}
		return r.call(overloads.TypeConvertDyn, key)
	}
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.MapKind {
			r.mapEntries(e, asDyn, func(value ast.Expr) ast.Expr { return value })
		}
	}))
}

// estimate is what an expression costs apart from the size of its operands.
type estimate struct {
	once  int64 // outside its loops
	worst int64 // with each loop over a literal run to its end, and the others once
}

func (e *estimate) add(other estimate) {
	e.once += other.once
	e.worst = min(e.worst+other.worst, CostLimit+1)
}

// addMeters puts placeholders for meters into a checked rule.
func addMeters(tree *ast.AST) (meters, estimate) {
	r := newRewriter(tree)
	return r.meters, r.visit(tree.Expr())
}

func (r *rewriter) visit(e ast.Expr) estimate {
	cost := estimate{1, 1}
	// A collection is charged for what it holds, so that no value is larger than
	// what was paid for it.
	element := func(e ast.Expr) ast.Expr {
		cost.add(r.visit(e))
		if isSmallLiteral(e) {
			return e
		}
		return r.metered(e, sizeCharge(1))
	}
	switch e.Kind() {
	case ast.SelectKind:
		cost.add(r.visit(e.AsSelect().Operand()))
	case ast.ListKind:
		elements := make([]ast.Expr, e.AsList().Size())
		for i, old := range e.AsList().Elements() {
			elements[i] = element(old)
		}
		e.SetKindCase(r.NewList(e.ID(), elements, nil))
	case ast.MapKind:
		r.mapEntries(e, element, element)
	case ast.StructKind:
		fields := make([]ast.EntryExpr, len(e.AsStruct().Fields()))
		for i, old := range e.AsStruct().Fields() {
			field := old.AsStructField()
			fields[i] = r.NewStructField(old.ID(), field.Name(), element(field.Value()), field.IsOptional())
		}
		e.SetKindCase(r.NewStruct(e.ID(), e.AsStruct().TypeName(), fields))
	case ast.CallKind:
		cost.add(r.visitCall(e))
	case ast.ComprehensionKind:
		cost.add(r.visitLoop(e))
	}
	return cost
}

func (r *rewriter) visitLoop(e ast.Expr) estimate {
	loop := e.AsComprehension()
	var cost, turn estimate
	for _, part := range []ast.Expr{loop.IterRange(), loop.AccuInit(), loop.Result()} {
		cost.add(r.visit(part))
	}
	turn.add(r.visit(loop.LoopCondition()))
	turn.add(r.visit(loop.LoopStep()))
	turns := 1
	switch over := loop.IterRange(); over.Kind() {
	case ast.ListKind:
		turns = over.AsList().Size()
	case ast.MapKind:
		turns = over.AsMap().Size()
	}
	cost.add(estimate{worst: int64(turns) * turn.worst})
	e.SetKindCase(r.NewComprehension(e.ID(), r.metered(loop.IterRange(), sortedRange), loop.IterVar(), loop.AccuVar(),
		loop.AccuInit(), r.metered(loop.LoopCondition(), flatCharge(turn.once)), loop.LoopStep(), loop.Result()))
	return cost
}

func (r *rewriter) visitCall(e ast.Expr) estimate {
	call := e.AsCall()
	var operands []ast.Expr
	if call.IsMemberFunction() {
		operands = append(operands, call.Target())
	}
	operands = append(operands, call.Args()...)
	var cost estimate
	wrapped := make([]ast.Expr, len(operands))
	for i, operand := range operands {
		cost.add(r.visit(operand))
		wrapped[i] = operand
		if pass := r.operandCharge(call.FunctionName(), operands, i); pass != nil {
			wrapped[i] = r.metered(operand, pass)
		}
	}
	if call.IsMemberFunction() {
		e.SetKindCase(r.NewMemberCall(e.ID(), call.FunctionName(), wrapped[0], wrapped[1:]...))
	} else {
		e.SetKindCase(r.NewCall(e.ID(), call.FunctionName(), wrapped...))
	}
	return cost
}

// operandCharge returns the meter for operand i of a call, or nil if the call's
// work does not grow with it.
func (r *rewriter) operandCharge(function string, operands []ast.Expr, i int) meterFunc {
	operand := operands[i]
	switch function {
	case operators.Conditional, operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot,
		operators.NotStrictlyFalse, overloads.TypeConvertDyn, overloads.TypeConvertType:
		return nil
	case overloads.Matches:
		return sizeCharge(patternRate)
	case semverFunction:
		return versionCharge
	}
	if isSmallLiteral(operand) || operand.Kind() == ast.IdentKind && operand.AsIdent() == r.AccuIdentName() {
		return nil
	}
	switch {
	case function == operators.Index && i == 0:
		return nil
	case function == operators.In && i == 1:
		return containerCharge
	case function == overloads.Size:
		return shallowCharge
	case (function == operators.Equals || function == operators.NotEquals) && isSmallLiteral(operands[1-i]):
		return nil
	}
	return sizeCharge(1)
}

func isSmallLiteral(e ast.Expr) bool {
	const small = 4 * bytesPerUnit
	if e.Kind() != ast.LiteralKind {
		return false
	}
	switch v := e.AsLiteral().(type) {
	case types.String:
		return len(v) <= small
	case types.Bytes:
		return len(v) <= small
	}
	return true
}
