package schema

import (
	"context"
	"fmt"

	"github.com/tenon-resolver/tenon/internal/model"
)

// docs/limits.md lists these.
const (
	// maxSteps bounds the work that one Budget allows.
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
)

// BytesPerStep is how much text one step reads, or how many things it compares.
const BytesPerStep = 16

// Budget bounds the work on one package's values. It counts steps, not time, so
// that replicas agree. Once Err is set, the functions that share the budget
// return early, with results of no use.
type Budget struct {
	ctx   context.Context
	spent int
	err   error
}

// NewBudget returns a full budget, which also ends with ctx.
func NewBudget(ctx context.Context) *Budget { return &Budget{ctx: ctx} }

// Spend counts some steps, and reports whether the work may go on.
func (b *Budget) Spend(steps int) bool {
	const stepsBetweenPolls = 4096
	if b.err != nil {
		return false
	}
	before := b.spent
	if b.spent += steps; b.spent > maxSteps {
		b.err = LimitError(fmt.Sprintf("merging it and checking it against the schema would pass the limit of %d steps", maxSteps))
	} else if before/stepsBetweenPolls != b.spent/stepsBetweenPolls {
		b.err = b.ctx.Err()
	}
	return b.err == nil
}

// Lasts reports whether the work may go on, after some that was not counted.
func (b *Budget) Lasts() bool {
	if b.err == nil {
		b.err = b.ctx.Err()
	}
	return b.err == nil
}

// Err is nil, the context's error, or one that wraps model.ErrTooCostly.
func (b *Budget) Err() error { return b.err }

// LimitError is a model.ErrTooCostly in words of its own.
type LimitError string

func (e LimitError) Error() string { return string(e) }
func (e LimitError) Unwrap() error { return model.ErrTooCostly }
