package expr

import (
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// readsAPIs reports whether a checked rule uses the cluster variable in any way
// but to name one field, other than its APIs. A loop variable that is also called
// cluster counts too: a needless true only costs time.
func readsAPIs(tree *ast.AST) bool {
	uses, harmless := 0, 0
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if isClusterVar(e) {
			uses++
		} else if of, field, ok := fieldAccess(e); ok && isClusterVar(of) && field != apisField && field != unbackedField {
			harmless++
		}
	}))
	return uses > harmless
}

func isClusterVar(e ast.Expr) bool {
	return e.Kind() == ast.IdentKind && strings.TrimPrefix(e.AsIdent(), ".") == clusterVar
}

// fieldAccess takes apart x.f, has(x.f) and x["f"].
func fieldAccess(e ast.Expr) (of ast.Expr, field string, ok bool) {
	switch {
	case e.Kind() == ast.SelectKind:
		return e.AsSelect().Operand(), e.AsSelect().FieldName(), true
	case e.Kind() == ast.CallKind && e.AsCall().FunctionName() == operators.Index:
		args := e.AsCall().Args()
		name, ok := args[1].AsLiteral().(types.String)
		return args[0], string(name), ok
	}
	return nil, "", false
}
