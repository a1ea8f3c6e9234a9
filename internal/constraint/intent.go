package constraint

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/jsonvalue"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// readIntent reads the intent that stands beside a constraint's value, or in it.
func readIntent(d model.Declaration, kind model.Kind) (tenonv1.Intent, error) {
	names := []string{d.Intent}
	if d.Value[0] == '{' {
		f := jsonvalue.ReadFields(json.RawMessage(d.Value))
		inner := f.Text("intent")
		// Nothing is known of what an unknown type keeps in its value.
		if _, err := parseIntent(inner); kind != model.Unknown || f.Err == nil && err == nil {
			if f.Err != nil {
				return 0, f.Err
			}
			names = append(names, inner)
		}
	}
	intent := tenonv1.Intent_INTENT_REQUIRED
	for i, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		parsed, err := parseIntent(name)
		if err != nil {
			return 0, err
		}
		if i > 0 && parsed != intent {
			return 0, fmt.Errorf("intent is %s, but value.intent is %s", d.Intent, name)
		}
		intent = parsed
	}
	return intent, nil
}

func parseIntent(name string) (tenonv1.Intent, error) {
	const prefix = "INTENT_"
	if intent := tenonv1.Intent_value[prefix+strings.TrimPrefix(strings.ToUpper(name), prefix)]; intent != 0 {
		return tenonv1.Intent(intent), nil
	}
	return 0, fmt.Errorf("unknown intent %q%s", text.Excerpt(name), text.Hint(name, []string{"Required", "Recommended", "Optional", "Suggested"}))
}
