package chart

import (
	"context"
	"io"
	"strings"

	"github.com/tenon-resolver/tenon/internal/build"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// IsArchive reports whether a file that starts with head is compressed with gzip.
func IsArchive(head []byte) bool { return strings.HasPrefix(string(head), "\x1f\x8b") }

// AddArchive adds the charts in a packaged file to spec, or a finding if it has none.
// It fails if the file is damaged, or a chart has no name.
func (r *Reader) AddArchive(ctx context.Context, spec *build.Spec, name string, archive io.Reader) error {
	work := r.start(ctx)
	charts, err := work.unpack(name, archive)
	if err != nil {
		return err
	}
	if len(charts) == 0 {
		fault := &decode.Error{File: name, Err: errNoChart}
		spec.Findings = append(spec.Findings, model.Finding{Reason: tenonv1.ReasonFileIgnored, File: name, Message: fault.Error()})
	}
	for _, c := range charts {
		if err := work.add(spec, source{files: c, file: name, packaged: true}); err != nil {
			return err
		}
	}
	return nil
}
