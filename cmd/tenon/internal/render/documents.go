package render

import (
	"bytes"
	"encoding/json"
	"io"
)

// JSONDocuments writes a stream of JSON documents, indented as opm writes them.
func JSONDocuments(w io.Writer, documents []json.RawMessage) error {
	var out bytes.Buffer
	for _, doc := range documents {
		out.Reset()
		if err := json.Indent(&out, bytes.TrimSpace(doc), "", "    "); err != nil {
			return err
		}
		if _, err := w.Write(append(escapeQuoted(out.Bytes()), '\n')); err != nil {
			return err
		}
	}
	return nil
}
