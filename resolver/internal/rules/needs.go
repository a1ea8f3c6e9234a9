package rules

import (
	"context"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// expand states what a candidate demands.
func (b *builder) expand(ctx context.Context, v solve.Var) error {
	n := b.Candidates[v]
	if v == n.Slot.Current {
		return b.expandInstalled(ctx, v)
	}
	cause, err := b.exclusion(ctx, &n)
	if err != nil {
		return err
	}
	if cause != nil {
		b.Candidates[v].Excluded = b.share(v, *cause)
		// Only an install's best candidate has all its unmet needs reported.
		if n.Slot.Install == nil || v != n.Slot.Vars[0] || cause.Reason == tenonv1.ReasonInvalidBundle {
			return nil
		}
	}

	installer := b.Request.Policy.Installer(n.Slot.Package)
	if installer == request.OLMv1 && request.RefusedByOLMv1(n.Bundle) != "" {
		return nil // OLM v1 chooses it whatever it needs, and then a check refuses it
	}
	for _, c := range n.Bundle.Constraints {
		switch intent := b.Request.Policy.Intent(n.Bundle, c); {
		case c.Kind == model.Excludes && intent == required && b.State.Applies(c):
			b.share(v, Fact{Kind: Conflicts, Constraint: c, Target: c.Target})
		case !b.needsProvider(n.Bundle, c, installer == request.OLMv0):
		case intent == required:
			options, err := b.optionsFor(ctx, c.Target, n.Bundle.Catalog)
			if err != nil {
				return err
			}
			f := Fact{Kind: Requires, Constraint: c, Target: c.Target, Others: b.Clauses.Members(options)}
			b.Clauses.Need(b.share(v, f), v, options)
		case intent == recommended:
			if err := b.wish(ctx, v, c.Target); err != nil {
				return err
			}
		}
	}
	for _, api := range b.wishedAPIs(n.Bundle) {
		if err := b.wish(ctx, v, model.APITarget(api)); err != nil {
			return err
		}
	}
	return nil
}

// needsProvider reports whether c is a dependency that takes another bundle to meet.
// For a bundle that OLM v0 is to resolve, the platform meets none.
func (b *builder) needsProvider(of *model.Bundle, c *model.Constraint, byOLM bool) bool {
	return c.Kind == model.Requires && b.Request.Policy.Binds() && b.State.Applies(c) &&
		(byOLM && !c.Target.Matches(of) || b.State.NeedsProvider(of, c.Target))
}

// expandInstalled keeps the requirements that hold today, and demands the rest
// where they fit.
func (b *builder) expandInstalled(ctx context.Context, v solve.Var) error {
	s := b.Candidates[v].Slot
	home := b.State.Catalogs.Named(s.Installed.CatalogName())
	for _, c := range s.Installed.Constraints {
		intent := c.Intent
		if s.Neighbor == nil { // what another scope needs is not the caller's to waive
			intent = b.Request.Policy.Intent(s.Installed.Bundle, c)
		}
		if intent != required {
			continue
		}
		f := Fact{Slot: s, Constraint: c, Target: c.Target}
		if c.Kind == model.Excludes && b.State.Applies(c) {
			f.Kind, f.Vars = Conflicts, []solve.Var{v}
			b.addFact(f)
		}
		if !b.needsProvider(s.Installed.Bundle, c, false) {
			continue
		}
		f.Demand = len(b.State.Matching(c.Target)) == 0
		if f.Demand && (b.pilot != nil || b.barred.Addition(s.Package, c.Target)) {
			continue
		}
		options, err := b.optionsFor(ctx, c.Target, home)
		if err != nil {
			return err
		}
		f.Kind, f.Vars, f.Others = Requires, []solve.Var{v}, b.Clauses.Members(options)
		id := b.addFact(f)
		b.Clauses.Need(id, v, options)
		if f.Demand {
			b.repairs = append(b.repairs, id)
		}
	}
	return nil
}

// wish asks for a match of t, if v is picked and one fits.
func (b *builder) wish(ctx context.Context, v solve.Var, t *model.Target) error {
	n := b.Candidates[v]
	if !b.Request.Policy.Adds() || b.barred.Addition(n.Slot.Package, t) {
		return nil
	}
	options, err := b.optionsFor(ctx, t, n.Bundle.Catalog)
	if err == nil {
		f := Fact{Kind: Wish, Slot: n.Slot, Vars: []solve.Var{v}, Others: b.Clauses.Members(options), Target: t}
		b.Clauses.Wish(b.addFact(f), v, options)
	}
	return err
}

// wishedAPIs returns the APIs that the cluster lacks for a bundle's recommended resources.
func (b *builder) wishedAPIs(bundle *model.Bundle) []model.API {
	cluster := b.State.Cluster
	if !cluster.KnowsAPIs() {
		return nil
	}
	var apis []model.API
	for i := range bundle.Resources {
		r := &bundle.Resources[i]
		if !r.Exempt && b.Request.Policy.ResourceIntent(bundle, r) == recommended && !cluster.Serves(r.API) {
			apis = append(apis, r.API)
		}
	}
	return apis
}
