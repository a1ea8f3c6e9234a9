package chart

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/decode"
)

const ignoreFile = ".helmignore"

// ignoreRule is a line of a .helmignore file.
type ignoreRule struct {
	pattern   string
	wholePath bool // the pattern is for the path, not for the last name in it
	folders   bool // it matches only folders
	negated   bool // as in Helm, it ignores all that it does not match
}

type ignoreRules []ignoreRule

// defaultRules apply to every chart folder.
var defaultRules = ignoreRules{{pattern: "templates/.?*", wholePath: true}}

// readIgnoreRules fails on a pattern that Helm refuses.
func readIgnoreRules(name string, data []byte) (ignoreRules, error) {
	text, err := decode.Text(name, data)
	rules := slices.Clone(defaultRules)
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if _, bad := path.Match(line, ""); bad != nil || strings.Contains(line, "**") {
			return nil, &decode.Error{File: name, Line: i + 1, Err: errors.New("the pattern is malformed, or has **, which Helm refuses")}
		}
		var r ignoreRule
		line, r.negated = strings.CutPrefix(line, "!")
		line, r.folders = strings.CutSuffix(line, "/")
		r.pattern, r.wholePath = strings.TrimPrefix(line, "/"), strings.Contains(line, "/")
		rules = append(rules, r)
	}
	return rules, err
}

func (rules ignoreRules) exclude(name string, isFolder bool) bool {
	return slices.ContainsFunc(rules, func(r ignoreRule) bool {
		subject := name
		if !r.wholePath {
			subject = path.Base(name)
		}
		matches, _ := path.Match(r.pattern, subject)
		return (matches && (isFolder || !r.folders)) != r.negated
	})
}
