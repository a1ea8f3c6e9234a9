package model

import (
	"cmp"
	"encoding/json"

	"github.com/tenon-resolver/tenon/internal/jsonvalue"
)

// Declaration is a constraint as it is written, with its value in canonical JSON.
type Declaration struct{ Type, Value, Intent, Message, When string }

// ReadDeclaration reads an element of a constraints list, in canonical JSON.
func ReadDeclaration(raw json.RawMessage) (Declaration, error) {
	f := jsonvalue.ReadFields(raw)
	f.Only("type", "value", "intent", "message", "when")
	d := Declaration{f.Need("type"), cmp.Or(string(f.Raw("value")), "null"), f.Text("intent"), f.Text("message"), f.Text("when")}
	return d, f.Err
}
