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

// wrap turns e into a call on what it was. That keeps its id, under which the
// checker has recorded its type.
func (r *rewriter) wrap(e ast.Expr, function string) {
	inner := r.NewUnspecifiedExpr(e.ID())
	inner.SetKindCase(e)
	r.lastID++
	e.SetKindCase(nil) // so that it is renumbered alone
	e.RenumberIDs(func(int64) int64 { return r.lastID })
	e.SetKindCase(r.NewCall(e.ID(), function, inner))
}

func (r *rewriter) meter(e ast.Expr, pass meterFunc) {
	r.wrap(e, meterFunction)
	r.meters[e.ID()] = pass
}

// typeKeysAsDyn wraps each computed map key in dyn(). Otherwise {a: a} doubles the
// size of a type, and a short rule takes exponential time to check.
func typeKeysAsDyn(tree *ast.AST) {
	r := newRewriter(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() != ast.MapKind {
			return
		}
		for _, entry := range e.AsMap().Entries() {
			if key := entry.AsMapEntry().Key(); key.Kind() != ast.LiteralKind {
				r.wrap(key, overloads.TypeConvertDyn)
			}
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
	hold := func(elements ...ast.Expr) {
		for _, element := range elements {
			if cost.add(r.visit(element)); !isSmallLiteral(element) {
				r.meter(element, sizeCharge(1))
			}
		}
	}
	switch e.Kind() {
	case ast.SelectKind:
		cost.add(r.visit(e.AsSelect().Operand()))
	case ast.ListKind:
		hold(e.AsList().Elements()...)
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			hold(entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			hold(field.AsStructField().Value())
		}
	case ast.CallKind:
		cost.add(r.visitCall(e.AsCall()))
	case ast.ComprehensionKind:
		cost.add(r.visitLoop(e.AsComprehension()))
	}
	return cost
}

func (r *rewriter) visitLoop(loop ast.ComprehensionExpr) estimate {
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
	r.meter(loop.IterRange(), sortedRange)
	r.meter(loop.LoopCondition(), flatCharge(turn.once))
	return cost
}

func (r *rewriter) visitCall(call ast.CallExpr) estimate {
	operands := call.Args()
	if call.IsMemberFunction() {
		operands = append([]ast.Expr{call.Target()}, operands...)
	}
	var cost estimate
	for i, operand := range operands {
		cost.add(r.visit(operand))
		if pass := r.operandCharge(call.FunctionName(), operands, i); pass != nil {
			r.meter(operand, pass)
		}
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
