package panics

import (
	"errors"
	"io"
	"regexp"
	"testing"
)

func TestResultPassesThrough(t *testing.T) {
	for _, want := range []error{nil, io.EOF} {
		if got := AsError(func() error { return want })(); !errors.Is(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

var unmade map[string]error

func raise() error { panic("a secret") }

func misuseMap() error {
	unmade["a secret"] = nil
	return nil
}

func TestPanicIsNamedByItsPlaceAlone(t *testing.T) {
	for name, work := range map[string]func() error{"raise": raise, "misuseMap": misuseMap} {
		want := regexp.MustCompile(`^internal error: a panic in panics\.` + name + ` \(panics_test\.go:\d+\)$`)
		if err := AsError(work)(); err == nil || !want.MatchString(err.Error()) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
