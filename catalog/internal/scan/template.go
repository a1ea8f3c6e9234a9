package scan

import (
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/model"
)

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// actionLine is a line of nothing but actions, once each has become the placeholder.
	actionLine = regexp.MustCompile(`(?m)^(?:[ \t]*` + placeholder + `)+[ \t\r]*$`)
)

const placeholder = "template-action"

var errTemplate = errors.New("it is a Go template, and is not YAML until it is rendered")

// ignoreTemplate reports whether f is a Go template, and if so makes a finding of it all that r has.
func (s *scanner) ignoreTemplate(f tree.File, r *result) bool {
	if !s.isTemplate(f) {
		return false
	}
	r.spec = build.Spec{Findings: []model.Finding{ignored(f.Path, &decode.Error{File: f.Path, Err: errTemplate})}}
	return true
}

// isTemplate reports whether f is YAML that cannot be parsed because it is a Go
// template. Catalogs quote templates in their text, so one that looks like a
// catalog counts only if the actions are all that is wrong with it.
func (s *scanner) isTemplate(f tree.File) bool {
	file, err := s.tree.Open(f)
	if err != nil {
		return false
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, limits.RequestBytes+1))
	text, err := decode.Text(f.Path, data)
	if err != nil || len(data) > limits.RequestBytes || strings.EqualFold(path.Ext(f.Path), ".json") || !templateAction.MatchString(text) {
		return false
	}
	if _, err := decode.Parse(f.Path, data); err == nil {
		return false
	}
	filled := templateAction.ReplaceAllLiteral([]byte(text), []byte(placeholder))
	rest := actionLine.ReplaceAllLiteral(filled, nil)
	_, err = decode.Parse(f.Path, rest)
	return err == nil || !bytes.Equal(rest, filled) && !catalogWords.Match(rest)
}
