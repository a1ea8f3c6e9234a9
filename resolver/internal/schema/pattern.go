package schema

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tenon-resolver/tenon/internal/text"
)

// pattern is a schema's regular expression, with what it costs to run.
type pattern struct {
	text     string
	size     int // about the instructions of its program
	compiled func() *regexp.Regexp
}

// parsePattern is the validator's engine. It leaves compiling until a pattern is
// used, which most never are.
func parsePattern(text string) (jsonschema.Regexp, error) {
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return &pattern{text, programSize(tree), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })}, nil
}

func (p *pattern) String() string            { return p.text }
func (p *pattern) MatchString(s string) bool { return p.compiled().MatchString(s) }

func programSize(tree *syntax.Regexp) int {
	size := 1
	if tree.Op == syntax.OpLiteral {
		size = len(tree.Rune)
	}
	for _, sub := range tree.Sub {
		size += programSize(sub)
	}
	if tree.Op == syntax.OpRepeat {
		size *= max(tree.Min, tree.Max, 1)
	}
	return size
}

// matchSteps is the most that matching text against one of parsePattern's results takes.
func matchSteps(re jsonschema.Regexp, text string) int {
	const instructionsPerStep = 128
	return 1 + re.(*pattern).size*len(text)/instructionsPerStep
}

// checkPatterns finds the first regular expression of p that cannot be used.
func (l *linker) checkPatterns(p place) error {
	patterns := sortedKeys(p.step("patternProperties").object())
	if written, ok := p.text("pattern"); ok {
		patterns = append(patterns, written)
	}
	for _, written := range patterns {
		re, err := parsePattern(written)
		if err != nil {
			return fmt.Errorf("the pattern at %s is not in RE2 syntax: %s", p, text.Printable(err.Error()))
		}
		if l.patternSize += re.(*pattern).size; l.patternSize > maxPatternSize {
			return fmt.Errorf("its patterns are larger than the limit of %d instructions", maxPatternSize)
		}
	}
	return nil
}
