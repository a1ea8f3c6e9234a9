package olm

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/render"
	"github.com/tenon-resolver/tenon/internal/text"
)

// object is a Kubernetes object as it is committed: without a status.
type object[Spec any] struct {
	APIVersion string            `json:"apiVersion"`
	Kind       string            `json:"kind"`
	Metadata   metav1.ObjectMeta `json:"metadata"`
	Spec       Spec              `json:"spec"`
}

// stream is a YAML stream that starts with numbered instructions.
type stream struct {
	instructions []string
	cautions     []string
	documents    bytes.Buffer
}

// tell adds an instruction.
func (s *stream) tell(format string, args ...any) {
	s.instructions = append(s.instructions, render.Line(fmt.Sprintf(format, args...)))
}

// addObject adds a document. One that a later hop needs is commented out, since
// OLM would act on it at once.
func addObject[Spec any](s *stream, o object[Spec], hop uint32) error {
	data, err := json.Marshal(o)
	if err != nil {
		return err
	}
	var document strings.Builder
	if err := render.Document(&document, data); err != nil {
		return err
	}
	for line := range strings.Lines(document.String()) {
		if hop > 1 {
			s.documents.WriteString("# ")
		}
		s.documents.WriteString(line)
	}
	return nil
}

func (s *stream) writeTo(w io.Writer, title string) error {
	paragraphs := []string{title}
	for i, instruction := range s.instructions {
		paragraphs = append(paragraphs, fmt.Sprintf("%d. %s", i+1, instruction))
	}
	if err := render.Comment(w, append(paragraphs, s.cautions...)...); err != nil {
		return err
	}
	_, err := s.documents.WriteTo(w)
	return err
}

func all(items []string) string { return text.List(items, "and", len(items)) }
