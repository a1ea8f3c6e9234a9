package config

import (
	"fmt"

	"github.com/tenon-resolver/tenon/resolver/internal/schema"
)

// docs/limits.md lists these.
const (
	// maxBytes bounds the size of a request's layers, each counted once for each
	// package that it may reach, and the size of a bundle's defaults.
	maxBytes = 256 << 20
	// maxRuleBytes bounds a request's distinct when rules, which are slow to compile.
	maxRuleBytes = 256 << 10
	// maxRereadBytes bounds the JSON of the published charts' values and schemas that stay compiled.
	maxRereadBytes = 8 << 20
	// maxProblems bounds the problems that are spelt out for one package.
	maxProblems = 20
)

var (
	errTooLarge     = schema.LimitError(fmt.Sprintf("the configuration of all packages would pass the limit of %d MiB", maxBytes>>20))
	errTooManyRules = schema.LimitError(fmt.Sprintf("the rules of all layers pass the limit of %d KiB", maxRuleBytes>>10))
)
