package constraint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// readIntent reads the intent that stands beside a constraint's value, or in it.
func readIntent(d model.Declaration, kind model.Kind) (tenonv1.Intent, error) {
	var inner string
	if d.Value[0] == '{' {
		f := jsonvalue.ReadFields(json.RawMessage(d.Value))
		inner = f.Text("intent")
		if _, err := parseIntent(inner); err != nil && kind == model.Unknown {
			inner = "" // nothing is known of what an unknown type keeps in its value
		} else if f.Err != nil {
			return 0, f.Err
		}
	}
	intent, err := parseIntent(cmp.Or(d.Intent, inner, "REQUIRED"))
	if err != nil || inner == "" {
		return intent, err
	}
	other, err := parseIntent(inner)
	if err == nil && other != intent {
		err = fmt.Errorf("intent is %s, but value.intent is %s", d.Intent, inner)
	}
	return intent, err
}

func parseIntent(name string) (tenonv1.Intent, error) {
	const prefix = "INTENT_"
	if intent := tenonv1.Intent_value[prefix+strings.TrimPrefix(strings.ToUpper(name), prefix)]; intent != 0 {
		return tenonv1.Intent(intent), nil
	}
	return 0, fmt.Errorf("unknown intent %q%s", text.Excerpt(name), text.Hint(name, []string{"Required", "Recommended", "Optional", "Suggested"}))
}
