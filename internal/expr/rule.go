// Package expr compiles and evaluates CEL rules. An evaluation is bounded by a
// cost, never by time, and gives the same result wherever it runs.
package expr

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/text"
)

const (
	// CostLimit bounds one evaluation; see meter.go for the unit.
	CostLimit = 1_000_000
	// RuleBytes bounds the text of a rule.
	RuleBytes = 16 << 10
	// patternSize bounds a regular expression, in compiled instructions.
	patternSize = 500
	// messageBytes bounds what is repeated of an error from CEL.
	messageBytes = 200
)

// ErrTooCostly means that a rule passed its cost limit.
var ErrTooCostly = errors.New("too costly to evaluate")

// Scope says which variables a rule sees.
type Scope uint8

// The scopes.
const (
	OverBundle  Scope = iota // properties
	OverValue                // value and properties
	OverCluster              // cluster
	OverLayer                // cluster and bundle
)

var environments = [...]func() (*cel.Env, error){
	OverBundle:  environment(propertiesVar),
	OverValue:   environment(valueVar, propertiesVar),
	OverCluster: environment(clusterVar),
	OverLayer:   environment(clusterVar, bundleVar),
}

// environment returns a function that builds an environment on first use.
func environment(variables ...string) func() (*cel.Env, error) {
	return sync.OnceValues(func() (*cel.Env, error) {
		object := cel.MapType(cel.StringType, cel.DynType)
		typeOf := map[string]*cel.Type{
			propertiesVar: cel.ListType(object),
			valueVar:      cel.DynType,
			clusterVar:    object,
			bundleVar:     cel.MapType(cel.StringType, cel.StringType),
		}
		options := []cel.EnvOption{
			cel.CrossTypeNumericComparisons(true),
			cel.ParserRecursionLimit(limits.Nesting),
			cel.RegexProgramSizeLimit(patternSize),
			semverCompare(),
		}
		for _, name := range variables {
			options = append(options, cel.Variable(name, typeOf[name]))
		}
		return cel.NewEnv(options...)
	})
}

// Rule is a compiled rule. It is safe for concurrent use.
type Rule struct {
	// ReadsAPIs is false only if cluster.apis and cluster.unbackedApis cannot
	// change the rule's verdict.
	ReadsAPIs bool

	source  string
	program cel.Program
	base    int64 // the cost of what is outside its loops
}

// Compile checks a rule. One whose loops over literals could alone pass
// CostLimit fails with ErrTooCostly.
func Compile(scope Scope, source string) (*Rule, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the rule is empty")
	}
	rule, err := compile(scope, source)
	if err != nil {
		return nil, fmt.Errorf("the rule %s is %w", Quote(source), err)
	}
	return rule, nil
}

func compile(scope Scope, source string) (*Rule, error) {
	if len(source) > RuleBytes {
		return nil, fmt.Errorf("longer than %d bytes", RuleBytes)
	}
	env, err := environments[scope]()
	if err != nil {
		return nil, fmt.Errorf("not compiled: %w", err)
	}
	tree, issues := env.Parse(source)
	if issues.Err() == nil {
		typeKeysAsDyn(tree.NativeRep())
		tree, issues = env.Check(tree)
	}
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("not valid CEL: at %d:%d: %s", max(first.Location.Line(), 1), max(first.Location.Column(), 0)+1,
			text.Clip(strings.TrimSuffix(first.Message, " (in container '')"), messageBytes))
	}
	if t := tree.OutputType(); t.Kind() != types.BoolKind && t.Kind() != types.DynKind {
		return nil, fmt.Errorf("of type %s, not bool", t)
	}
	reads := readsAPIs(tree.NativeRep())
	meters, cost := addMeters(tree.NativeRep())
	if cost.worst > CostLimit {
		return nil, ErrTooCostly
	}
	program, err := env.Program(tree, cel.CustomDecoratorV2(meters.install))
	if err != nil {
		return nil, fmt.Errorf("not valid CEL: %s", text.Clip(err.Error(), messageBytes))
	}
	return &Rule{ReadsAPIs: reads, source: source, program: program, base: cost.once}, nil
}

// Source returns the rule as it was written.
func (r *Rule) Source() string { return r.source }

// Quote returns a rule on one short line, in backquotes, for a message.
func Quote(source string) string {
	return "`" + text.Clip(strings.Join(strings.Fields(source), " "), 120) + "`"
}

// Eval returns the rule's verdict on in, and what it cost. The error wraps
// ErrTooCostly past CostLimit, and otherwise says why there is no verdict.
func (r *Rule) Eval(in Input) (verdict bool, cost int64, err error) {
	run := &evaluation{Input: in, cost: r.base}
	out, _, err := r.program.Eval(run)
	if run.cost > CostLimit {
		return false, CostLimit, fmt.Errorf("the rule %s is %w", Quote(r.source), ErrTooCostly)
	}
	if err != nil {
		return false, run.cost, errors.New(text.Clip(err.Error(), messageBytes))
	}
	result, ok := out.(types.Bool)
	if !ok {
		return false, run.cost, fmt.Errorf("the result is of type %s, not bool", out.Type().TypeName())
	}
	return bool(result), run.cost, nil
}
