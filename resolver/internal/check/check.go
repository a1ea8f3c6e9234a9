// Package check judges the bundles that were chosen. It runs after the choice,
// so that what it finds never steers the solver to an older version.
package check

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// Check is one way in which a chosen bundle can turn out to be of no use.
type Check interface {
	// Failures judges subjects, which are installed in after. It returns all that
	// fail, in their order.
	Failures(ctx context.Context, after *state.State, subjects []Subject) ([]*Failure, error)
}

var _, _ Check = Resources{}, (*Configs)(nil)

// Subject is a package as a caller would record it.
type Subject struct {
	*state.Installed
	Install *request.Install // nil unless it is asked for
}

// Failure is what is wrong with one bundle.
type Failure struct {
	Reason    string // as in a package's status
	Bundle    *model.Bundle
	Resources []*model.Resource // those that cannot be applied
	Property  string            // the type of one for which OLM v1 refuses it
	Problems  []string          // sentences about its configuration
}
