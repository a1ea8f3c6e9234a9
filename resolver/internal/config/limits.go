package config

import (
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
)
