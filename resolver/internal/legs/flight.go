package legs

import (
	"cmp"
	"context"
	"slices"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
)

// flight is one try at a leg.
type flight struct {
	*outlook
	courses map[string]*course // by package
}

// course is the hops that a package is to take in a leg.
type course struct {
	*scout
	hops  []*place
	reach int // the last stage that it can reach after them
}

// ahead returns the hops that are left from a bundle on the course.
func (c *course) ahead(from *model.Bundle) []*place {
	if at := slices.IndexFunc(c.hops, func(hop *place) bool { return hop.from.bundle.Name == from.Name }); at >= 0 {
		return c.hops[at:]
	}
	return nil
}

// flyRoundObstacles plans the leg again after each detour, until it finds no more.
func (o *outlook) flyRoundObstacles(ctx context.Context) (*plan.Plan, error) {
	for {
		f := flight{outlook: o, courses: make(map[string]*course)}
		p, err := f.fly(ctx)
		if err != nil {
			return nil, err
		}
		if found, err := f.findDetours(ctx, p); !found || err != nil {
			return p, err
		}
	}
}

// chart gives a course to each package that has none. That of a new dependency
// starts where it was added.
func (f *flight) chart(ctx context.Context, s *state.State) error {
	for _, installed := range s.Installed {
		if f.courses[installed.Package] != nil {
			continue
		}
		c := &course{scout: f.scout(installed)}
		end, reach, err := c.course(ctx)
		if err != nil {
			return err
		}
		if c.reach, f.courses[installed.Package] = reach, c; end != nil && !f.gaveUp(installed.Package) {
			c.hops = end.path()
		}
	}
	return nil
}

// fly plans the leg with every package on its course.
func (f *flight) fly(ctx context.Context) (*plan.Plan, error) {
	r := f.bare(f.today)
	if f.leg == 0 {
		r.Removes = f.request.Removes
	}
	var (
		charted *state.State
		failed  error
	)
	pilot := f.pilot(func(s *state.State, installed *state.Installed) (wanted, _ []rules.Offer) {
		if s != charted {
			charted, failed = s, cmp.Or(failed, f.chart(ctx, s))
		}
		if hop := f.next(installed); hop != nil && f.awaited(s, installed) == nil {
			wanted = append(wanted, hop.offer())
		}
		return wanted, nil
	})
	p, err := plan.Follow(ctx, r, nil, pilot)
	return p, cmp.Or(failed, err)
}

// next returns a package's next hop, or nil at the end of its course.
func (f *flight) next(installed *state.Installed) *place {
	if c := f.courses[installed.Package]; c != nil {
		if hops := c.ahead(installed.Bundle); len(hops) > 0 {
			return hops[0]
		}
	}
	return nil
}

// awaited returns the move that a package waits for where it is, or nil.
func (f *flight) awaited(s *state.State, installed *state.Installed) *move {
	for _, m := range f.meetings[installed.Package] {
		other, c := s.Find(m.pkg), f.courses[m.pkg]
		if installed.Is(m.at) && other != nil && c != nil &&
			slices.ContainsFunc(c.ahead(other.Bundle), func(hop *place) bool { return hop.bundle.Name == m.bundle }) {
			return &m.move
		}
	}
	return nil
}

func (f *flight) pilot(moves func(*state.State, *state.Installed) (wanted, allowed []rules.Offer)) *rules.Pilot {
	return &rules.Pilot{
		Moves:   moves,
		Bars:    func(b *model.Bundle) string { return f.ban(move{f.leg, b.Package, b.Name}) },
		Install: func(name string) *request.Install { return f.installs[name] },
	}
}
