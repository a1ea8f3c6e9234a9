package config

import (
	"context"
	"fmt"

	"github.com/tenon-resolver/tenon/internal/model"
)

// docs/limits.md lists these.
const (
	// maxBytes bounds the size of a request's layers, each counted once for each
	// package that it may reach, and the size of a bundle's defaults.
	maxBytes = 256 << 20
	// maxRuleBytes bounds a request's distinct when rules, which are slow to compile.
	maxRuleBytes = 256 << 10
	// maxSteps bounds the work of merging and checking one package's layers.
	maxSteps = 2_000_000
	// maxSubschemas bounds a schema, with the documents that it refers to.
	maxSubschemas = 20_000
	// maxRescanned bounds what a schema's ids and stray $ref targets cost: for each
	// of those, the validator's compiler goes over all the subschemas.
	maxRescanned = 5_000_000
	// maxPatternSize bounds the instructions of all of a schema's patterns.
	maxPatternSize = 1_000_000
	// maxSchemaPath bounds the bytes in the JSON pointer to a subschema.
	maxSchemaPath = 4096
	// maxProblems bounds the problems that are spelt out for one package.
	maxProblems = 20
)

// limitError is a model.ErrTooCostly in words of its own.
type limitError string

func (e limitError) Error() string { return string(e) }
func (e limitError) Unwrap() error { return model.ErrTooCostly }

var (
	errTooLarge     = limitError(fmt.Sprintf("the configuration of all packages would pass the limit of %d MiB", maxBytes>>20))
	errTooManyRules = limitError(fmt.Sprintf("the rules of all layers pass the limit of %d KiB", maxRuleBytes>>10))
	errTooSlow      = limitError(fmt.Sprintf("merging it and checking it against the schema would pass the limit of %d steps", maxSteps))
)

// budget counts work in steps, not time, so that replicas agree. Once err is set
// the functions that share the budget return early, with results of no use.
type budget struct {
	ctx   context.Context
	spent int
	err   error
}

// spend reports whether the work may go on.
func (b *budget) spend(steps int) bool {
	const stepsBetweenPolls = 4096
	if b.err != nil {
		return false
	}
	before := b.spent
	if b.spent += steps; b.spent > maxSteps {
		b.err = errTooSlow
	} else if before/stepsBetweenPolls != b.spent/stepsBetweenPolls {
		b.err = b.ctx.Err()
	}
	return b.err == nil
}
