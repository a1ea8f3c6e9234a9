package scan

import (
	"bytes"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/tenon-resolver/tenon/catalog/internal/addon"
	"github.com/tenon-resolver/tenon/catalog/internal/tree"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/limits"
)

// catalogWords are in any file that was meant to be part of a catalog.
var catalogWords = regexp.MustCompile(`schema\W+(olm|tenon)\.|` + addon.Kind)

// looksLikeCatalog reports whether a file that cannot be parsed has catalogWords.
func (s *scanner) looksLikeCatalog(f tree.File) bool {
	// Without its zero bytes, UTF-16 can be searched too.
	return catalogWords.Match(bytes.ReplaceAll(s.head(f, decode.MaxDocument), []byte{0}, nil))
}

// head returns what can be read of the first size bytes of f.
func (s *scanner) head(f tree.File, size int64) []byte {
	file, err := s.tree.Open(f)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, size))
	return data
}

var errBinary = errors.New("it is not text")

// holdsDocuments reports whether f is text with catalogWords. It reads f through the
// tree, so that a reload notices if it comes to have them.
func (s *scanner) holdsDocuments(f tree.File) bool {
	err := s.tree.Stream(f, func(r io.Reader) error {
		// A copy of opm has the words too. Not even UTF-16 has three zero bytes in a row.
		if head, _ := io.ReadAll(io.LimitReader(r, 512)); bytes.Contains(head, []byte{0, 0, 0}) {
			return errBinary
		}
		return nil
	})
	return err == nil && s.looksLikeCatalog(f)
}

var (
	templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	// actionLine is a line of nothing but actions, once each has become the placeholder.
	actionLine = regexp.MustCompile(`(?m)^(?:[ \t]*` + placeholder + `)+[ \t\r]*$`)
)

const placeholder = "template-action"

var errTemplate = errors.New("it is a Go template, and is not YAML until it is rendered")

// isTemplate reports whether f is YAML that cannot be parsed because it is a Go
// template. Catalogs quote templates in their text, so one that looks like a
// catalog counts only if the actions are all that is wrong with it.
func (s *scanner) isTemplate(f tree.File) bool {
	data := s.head(f, limits.RequestBytes+1)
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
