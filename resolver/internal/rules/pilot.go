package rules

import (
	"context"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Pilot moves installed packages that no install asks for, as a cluster upgrade
// must. Under one, no unmet requirement is repaired.
type Pilot struct {
	// Moves returns where a package goes if it can, and where it may go if another
	// needs it to. Both are best first.
	Moves func(*state.State, *state.Installed) (wanted, allowed []Offer)
	// Bars returns why a bundle must not be added, continuing its name, or "".
	Bars func(*model.Bundle) string
	// Install returns the install that has a package's configuration, or nil.
	Install func(name string) *request.Install
	// Leaps means that a move stands for any number of hops.
	Leaps bool
}

// Obstacle returns why b cannot replace its package's bundle in a state, whatever
// else is chosen. It continues b's name, or is "".
func Obstacle(ctx context.Context, r *request.Request, s *state.State, b *model.Bundle) (string, error) {
	alone := builder{Problem: &Problem{Request: r, State: s}, pilot: &Pilot{Leaps: true}}
	cause, err := alone.exclusion(ctx, &Candidate{Offer: Offer{Bundle: b}, Slot: &Slot{Installed: &state.Installed{}}})
	if cause == nil {
		return "", err
	}
	clause, message := cause.Fault()
	return strings.TrimSuffix(clause+". "+message, ". "), nil
}
