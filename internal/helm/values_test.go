package helm

import (
	"encoding/json"
	"testing"
)

type unmetered struct{}

func (unmetered) Spend(int) bool { return true }

// A release shares maps with the chart, so none may show in the next.
func TestReleaseLeavesTheDefaultsAlone(t *testing.T) {
	const (
		defaults  = `{"own": {"a": {"b": 1, "gone": null}}, "global": {"g": {"top": 1}}, "sub": {"s": {"top": 1}}}`
		subcharts = `{"dependencies": [{"name": "sub", "version": "*"}],
			"subcharts": [{"name": "sub", "version": "1.0.0", "defaults": {"s": {"low": 1}, "global": {"g": {"low": 1}}}}]}`
	)
	chart, err := Read([]byte(defaults), []byte(subcharts))
	if err != nil {
		t.Fatal(err)
	}
	u := NewUmbrella(chart)
	u.Prepare(unmetered{})
	release := func(text string) string {
		var overrides Values
		if err := json.Unmarshal([]byte(text), &overrides); err != nil {
			t.Fatal(err)
		}
		r, err := u.Release(unmetered{}, overrides)
		if err != nil {
			t.Fatal(err)
		}
		values, _ := json.Marshal(r.Values)
		return string(values)
	}
	usual := release(`{}`)
	for _, overrides := range []string{
		`{"own": {"a": {"b": null, "c": 2}}}`, `{"global": {"g": {"top": null, "new": 2}}}`, `{"global": {"h": 2}}`,
		`{"sub": {"s": {"top": null, "low": null}}}`, `{"sub": {"global": {"g": {"new": 2}}}}`,
	} {
		if release(overrides) == usual {
			t.Errorf("%s changes nothing", overrides)
		}
		if got := release(`{}`); got != usual {
			t.Errorf("after %s: got %s, want %s", overrides, got, usual)
		}
	}
}
