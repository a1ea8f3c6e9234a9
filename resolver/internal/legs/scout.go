package legs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/tenon-resolver/tenon/internal/model"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver/internal/request"
	"github.com/tenon-resolver/tenon/resolver/internal/state"
	"github.com/tenon-resolver/tenon/resolver/internal/upgrade"
)

// scout searches one package's edges through the legs that are left. It looks at
// the package alone, so what it finds is only a proposal to the solver.
type scout struct {
	*outlook
	start     *state.Installed
	install   *request.Install // what confines it; perhaps nothing
	stretches []*stretch       // by leg, made on first use
}

// place is where a package stands, and how it got there within one leg.
type place struct {
	bundle  *model.Bundle
	channel string
	crds    []model.CRD // those whose storage versions its hops have added
	stored  string      // the same, as a key

	from          *place // nil where the leg starts
	in            *upgrade.Channel
	changes, hops int
}

type placeKey struct {
	bundle          *model.Bundle
	channel, stored string
}

func (p *place) key() placeKey { return placeKey{p.bundle, p.channel, p.stored} }

// rest returns the place as the next leg starts from it.
func (p *place) rest() *place {
	return &place{bundle: p.bundle, channel: p.channel, crds: p.crds, stored: p.stored}
}

// path returns the hops that lead to the place, less any that come full circle.
func (p *place) path() []*place {
	var path []*place
	for p.from != nil {
		first := p
		for earlier := p.from; earlier != nil; earlier = earlier.from {
			if earlier.bundle.Name == p.bundle.Name {
				first = earlier
			}
		}
		if p = first; p.from != nil {
			path, p = append(path, p), p.from
		}
	}
	slices.Reverse(path)
	return path
}

func (o *outlook) scout(installed *state.Installed) *scout {
	install := cmp.Or(o.installs[installed.Package], &request.Install{Package: installed.Package})
	return &scout{o, installed, install, make([]*stretch, o.legs())}
}

func (s *scout) installer() tenonv1.Installer { return s.request.Policy.Installer(s.start.Package) }

func (s *scout) origin() *place {
	return &place{bundle: s.start.Bundle, channel: s.start.Source.Channel}
}

// find returns the package in the catalog that it comes from at a stage, or nil.
func (s *scout) find(stage int) *model.Package {
	catalogs := s.stages[stage].catalogs
	switch {
	case s.install.Catalog != "":
		return catalogs.PackageIn(s.rename(s.install.Catalog, 0, stage), s.start.Package)
	case s.start.CatalogName() != "":
		return catalogs.PackageIn(s.rename(s.start.CatalogName(), s.leg, stage), s.start.Package)
	}
	return catalogs.Package(s.start.Package)
}

// course returns where the package should end this leg, and the last stage that
// it can reach from there. That is the cheapest of the ends that reach furthest.
// The end is nil if it cannot fit this leg's stop.
func (s *scout) course(ctx context.Context) (end *place, reach int, err error) {
	from, err := s.throughMeetings(ctx)
	if err != nil {
		return nil, 0, err
	}
	for goal := max(s.horizon, s.leg+1); goal > s.leg; goal = reach {
		search := lookAhead{scout: s, goal: goal, reach: s.leg, tried: make(map[tried]bool)}
		if end, err = search.end(ctx, from, s.leg); end != nil || err != nil {
			return end, goal, err
		}
		reach = search.reach
	}
	return nil, s.leg, nil
}

// lookAhead is a search for a way to one stage.
type lookAhead struct {
	*scout
	goal  int
	reach int            // the furthest stage so far
	tried map[tried]bool // what has been explored, and so leads nowhere
}

type tried struct {
	placeKey
	leg int
}

// end returns the cheapest end of a leg from which the goal can be reached, or nil.
func (l *lookAhead) end(ctx context.Context, from *place, leg int) (end *place, err error) {
	x := l.stretch(ctx, leg)
	err = x.explore(ctx, from, nil, func(p *place) (verdict, error) {
		if p.from != nil && l.tried[tried{p.key(), leg}] {
			return turnBack, nil
		}
		// A start may be an end outside the install's range, where a hop to it may not.
		l.tried[tried{p.key(), leg}] = true
		if !x.canEnd(p) {
			return goOn, nil
		}
		if l.reach = max(l.reach, leg+1); leg+1 < l.goal {
			if later, err := l.end(ctx, p.rest(), leg+1); later == nil {
				return goOn, err
			}
		}
		end = p
		return arrived, nil
	})
	return end, err
}

// throughMeetings returns the place after the bundles that other packages need
// this one to pass in the leg. It leaves out those that are not reached.
func (s *scout) throughMeetings(ctx context.Context) (*place, error) {
	from := s.origin()
	meetings := s.meetings[s.start.Package]
	if at := s.early[packageInLeg{s.leg, s.start.Package}]; at != nil {
		meetings = withMeeting(slices.Clone(meetings), meeting{at: at})
	}
	for _, m := range meetings {
		err := s.stretch(ctx, s.leg).explore(ctx, from, nil, func(p *place) (verdict, error) {
			if p.bundle.Name != m.at.Name {
				return goOn, nil
			}
			from = p
			return arrived, nil
		})
		if err != nil {
			return nil, err
		}
	}
	return from, nil
}

// verdict steers a search from a place.
type verdict uint8

const (
	goOn verdict = iota
	turnBack
	arrived
)

// explore visits the places that a leg's hops lead to: by the fewest changes of
// channel, then the fewest hops, then nearest the head. barred, if set, is told of
// each hop that cannot be taken, and may let it pass.
func (x *stretch) explore(ctx context.Context, from *place, barred func(b *model.Bundle, obstacle string) bool, visit func(*place) (verdict, error)) error {
	byCost := func(a, b *place) int { return cmp.Or(a.changes-b.changes, a.hops-b.hops) }
	best := map[placeKey]*place{from.key(): from}
	for queue := []*place{from}; len(queue) > 0; {
		p := queue[0]
		if queue = queue[1:]; best[p.key()] != p {
			continue
		}
		switch v, err := visit(p); {
		case err != nil || ctx.Err() != nil || v == arrived:
			return cmp.Or(err, ctx.Err())
		case v == turnBack:
			continue
		}
		for _, c := range x.channelsFrom(p) {
			for _, i := range x.successors(c, p.bundle) {
				next := x.hop(p, c, c.Entries[i].Bundle)
				if known := best[next.key()]; known != nil && byCost(known, &next) <= 0 {
					continue
				}
				obstacle, err := x.obstacle(ctx, p, c.Entries[i].Bundle)
				if err != nil {
					return err
				}
				if obstacle == "" || barred != nil && barred(next.bundle, obstacle) {
					queued := new(next)
					at := sort.Search(len(queue), func(i int) bool { return byCost(queue[i], queued) > 0 })
					best[next.key()], queue = queued, slices.Insert(queue, at, queued)
				}
			}
		}
	}
	return nil
}

// channelsFrom returns the channels that a package may take, its own first.
func (x *stretch) channelsFrom(p *place) []*upgrade.Channel {
	at := slices.IndexFunc(x.channels, func(c *upgrade.Channel) bool { return c.Name == p.channel })
	if at <= 0 {
		return x.channels
	}
	return slices.Concat(x.channels[at:at+1], x.channels[:at], x.channels[at+1:])
}

func (x *stretch) hop(from *place, c *upgrade.Channel, to *model.Bundle) place {
	next := place{
		bundle: x.install.Demanding(to), channel: c.Name, crds: from.crds, stored: from.stored,
		from: from, in: c, changes: from.changes, hops: from.hops + 1,
	}
	switch {
	case from.channel == "" && x.installer() == request.OLMv1:
		next.channel = "" // it searches them all, and goes on doing so
	case c.Name != cmp.Or(from.channel, x.graph.Channels[0].Name):
		next.changes++
	}
	if cluster := x.now.Cluster; cluster.KnowsStored() {
		if before := cluster.Storing(from.crds); before.Storing(to.CRDs) != before {
			next.crds = slices.Concat(from.crds, to.CRDs)
			next.stored = fmt.Sprint(slices.Sorted(slices.Values(cluster.Storing(next.crds).StoredSince())))
		}
	}
	return next
}
