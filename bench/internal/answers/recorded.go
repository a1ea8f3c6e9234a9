package answers

import (
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// mismatchesShown bounds how many wrong answers an error spells out.
const mismatchesShown = 5

type record struct {
	ID      string          `json:"id"`
	Request json.RawMessage `json:"request"`
	Want    *Want           `json:"want"`
	// Departs marks a request where tenon differs from OLM by design.
	Departs json.RawMessage `json:"departs"`
}

func (r record) departs() bool {
	mark := string(r.Departs)
	return mark != "" && mark != "null" && mark != "false"
}

// CheckRecorded checks every answer in a file of JSON Lines, gzipped if its name
// ends in .gz. It counts those that it checked, and those that it left out
// because they are marked "departs".
func CheckRecorded(ctx context.Context, resolve Resolve, path string) (checked, leftOut int, err error) {
	records, err := readRecords(path)
	if err != nil {
		return 0, 0, err
	}
	var wrong []error
	for _, r := range records {
		if r.departs() {
			leftOut++
			continue
		}
		req := &tenonv1.ResolveRequest{}
		if err := protojson.Unmarshal(r.Request, req); err != nil {
			return 0, 0, fmt.Errorf("%s: %s: request: %w", path, r.ID, err)
		}
		checked++
		if err := Check(ctx, resolve, req, *r.Want); err != nil {
			wrong = append(wrong, fmt.Errorf("%s: %w", r.ID, err))
		}
	}
	if checked == 0 {
		return 0, 0, fmt.Errorf("%s holds no answer to check", path)
	}
	if len(wrong) > 0 {
		shown := errors.Join(wrong[:min(len(wrong), mismatchesShown)]...)
		return 0, 0, fmt.Errorf("%s: %d of %d answers differ:\n%w", path, len(wrong), checked, shown)
	}
	return checked, leftOut, nil
}

func readRecords(path string) ([]record, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var in io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if in, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	var records []record
	for decoder := json.NewDecoder(in); ; {
		var r record
		err := decoder.Decode(&r)
		if errors.Is(err, io.EOF) {
			return records, nil
		}
		if err == nil && r.Want == nil {
			err = errors.New(`"want" is missing`)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: answer %d: %w", path, len(records)+1, err)
		}
		records = append(records, r)
	}
}
