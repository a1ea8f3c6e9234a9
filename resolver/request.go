package resolver

import (
	"github.com/tenon-resolver/tenon/internal/decode"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// ReadRequest reads a request from JSON or YAML, as tenon resolve -f does. An error
// has the given name of the file, the line and the field.
func ReadRequest(name string, data []byte) (*tenonv1.ResolveRequest, error) {
	req := &tenonv1.ResolveRequest{}
	if err := decode.Message(name, data, req); err != nil {
		return nil, err
	}
	return req, nil
}
