package tlsconf

import (
	"bytes"
	"log/slog"
	"os"
	"slices"
	"sync"
)

// watched is a value parsed from files. It compares their content, which costs
// far less than a handshake and, unlike their times, cannot miss a change.
type watched[T any] struct {
	files []string
	parse func(contents [][]byte) (*T, error)
	log   *slog.Logger

	mu       sync.Mutex
	value    *T
	contents [][]byte // that value was parsed from
	failure  string   // the last one logged
}

func watch[T any](files []string, log *slog.Logger, parse func([][]byte) (*T, error)) (*watched[T], error) {
	w := &watched[T]{files: files, parse: parse, log: log}
	return w, w.refresh()
}

// current returns the value of the files, or else the last good one.
func (w *watched[T]) current() *T {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.value
	if err := w.refresh(); err != nil {
		if w.failure != err.Error() {
			w.log.Warn("cannot reload TLS files; keeping the last good ones", "error", err)
		}
		w.failure = err.Error()
		return before
	}
	w.failure = ""
	if w.value != before {
		w.log.Info("reloaded TLS files", "file", w.files[0])
	}
	return w.value
}

func (w *watched[T]) refresh() error {
	contents := make([][]byte, len(w.files))
	for i, file := range w.files {
		var err error
		if contents[i], err = os.ReadFile(file); err != nil {
			return err
		}
	}
	if slices.EqualFunc(contents, w.contents, bytes.Equal) {
		return nil
	}
	value, err := w.parse(contents)
	if err != nil {
		return err
	}
	w.value, w.contents = value, contents
	return nil
}
