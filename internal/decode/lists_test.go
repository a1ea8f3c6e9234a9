package decode

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestLongListsComeInPieces(t *testing.T) {
	const count = 300
	filler := strings.Repeat("x", 3*pieceBytes/count)
	for name, list := range map[string]struct{ head, item, separator, tail string }{
		"kubectl YAML":   {"kind: PodList\nitems:\n", "- n: %d\n  text: |\n    - a\n    %s\n  items:\n  - b\n", "", "metadata: {}\nother:\n- 1\n"},
		"indented YAML":  {"# saved\n---\nkind: PodList\nitems:\n\n", "  - n: %d\n    list:\n      - %s\n", "# between\n", "---\n"},
		"YAML documents": {"", "kind: PodList\nitems:\n- {n: %d, text: %s}\n", "---\n", ""},
		"JSON":           {"{\n\"kind\": \"PodList\",\n\"items\": [\n", `{"n": %d, "text": "\"],{\\", "items": [1, "%s"]}`, ",\n", "],\n\"other\": [1, 2]}"},
		"JSON documents": {"", `{"kind": "PodList", "items": [{"n": %d, "text": "%s"}]}`, "\n", ""},
	} {
		items := make([]string, count)
		for n := range items {
			items[n] = fmt.Sprintf(list.item, n, filler)
		}
		text := list.head + strings.Join(items, list.separator) + list.tail
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		for _, saved := range []string{text, utf16} {
			seen, stop := 0, errors.New("stop")
			err := Lists(name, strings.NewReader(saved), func(doc Value) error {
				if !doc.Get("kind").Is("PodList") || doc.Get("items").Len() > count/2 {
					t.Errorf("%s: got a %q of %d items", name, doc.Get("kind").Text(), doc.Get("items").Len())
				}
				for item := range doc.Get("items").Items() {
					if !item.Get("n").Is(fmt.Sprint(seen)) {
						t.Fatalf("%s: item %d is %s", name, seen, item.Get("n").Text())
					}
					if seen++; seen == count {
						return &Error{Line: item.Line(), Err: stop}
					}
				}
				return nil
			})
			last := max(strings.LastIndex(text, "n: 299"), strings.LastIndex(text, `"n": 299`))
			if fault, _ := errors.AsType[*Error](err); !errors.Is(err, stop) || fault.Line != strings.Count(text[:last], "\n")+1 {
				t.Errorf("%s: got %v, want the last item's line, %d", name, err, strings.Count(text[:last], "\n")+1)
			}
		}
	}
}
