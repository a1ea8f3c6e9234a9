package solve

import (
	"context"
	"errors"
	"slices"

	"github.com/go-air/gini/z"
)

// Pick is a selected variable, and the rule that asked for it.
type Pick struct {
	Var  Var
	For  Var // the variable whose need or wish it meets, or zero
	Fact Fact
}

// errDeadEnd means that a decider could not finish a walk.
var errDeadEnd = errors.New("dead end")

// verdict is a decider's answer about one literal.
type verdict uint8

const (
	refused  verdict = iota // it cannot hold with what was accepted before
	accepted                // it now holds
	rewound                 // something accepted before cannot hold: the walk was moved back
)

// decider decides, for a walk, what still fits.
type decider interface {
	try(ctx context.Context, w *walk, m z.Lit) (verdict, error)
}

// mark is a point that a walk can be moved back to.
type mark struct {
	nextTask, tasks  int32
	nextWish, wishes int32
	picks            int32
}

// walk takes a problem's decisions in order of preference.
type walk struct {
	problem *Problem
	literals
	first     []int32 // by variable: its first need or wish, as an index in rules plus one
	following []int32 // by rule: likewise, the same variable's next

	tasks, wishes      []int32 // rules to decide, oldest first
	nextTask, nextWish int32
	picks              []Pick
	picked             []bool // by variable
	dropped            []bool // by fact: a demand that was not admitted
	assumed            []z.Lit
}

// start begins a new walk in w's buffers. It returns the rules to run it from: the
// demands, and then the needs of no variable.
func (w *walk) start(p *Problem, l literals) []int32 {
	flags := make([]bool, p.vars+1+p.facts+1)
	*w = walk{
		problem: p, literals: l, first: zeroed(w.first, int(p.vars)+1), following: zeroed(w.following, len(p.rules)),
		tasks: w.tasks[:0], wishes: w.wishes[:0], picks: w.picks[:0], assumed: w.assumed,
		picked: flags[:p.vars+1], dropped: flags[p.vars+1:],
	}
	var starts []int32
	for i := len(p.rules) - 1; i >= 0; i-- {
		if r := &p.rules[i]; r.offers() {
			w.following[i], w.first[r.of] = w.first[r.of], int32(i+1)
		} else if r.kind == admit {
			starts = append(starts, int32(i))
		}
	}
	slices.Reverse(starts)
	for i := w.first[0]; i != 0; i = w.following[i-1] {
		starts = append(starts, i-1)
	}
	return starts
}

func (w *walk) mark() mark {
	return mark{w.nextTask, int32(len(w.tasks)), w.nextWish, int32(len(w.wishes)), int32(len(w.picks))}
}

func (w *walk) rewind(to mark) {
	for _, p := range w.picks[to.picks:] {
		w.picked[p.Var] = false
	}
	w.nextTask, w.tasks = to.nextTask, w.tasks[:to.tasks]
	w.nextWish, w.wishes = to.nextWish, w.wishes[:to.wishes]
	w.picks = w.picks[:to.picks]
}

// run decides starts and all that follows from them. On an error the walk is
// back where it was.
func (w *walk) run(ctx context.Context, j decider, starts []int32) error {
	before := w.mark()
	w.tasks = append(w.tasks, starts...)
	for {
		queue, next := w.tasks, &w.nextTask
		if int(*next) == len(queue) {
			if queue, next = w.wishes, &w.nextWish; int(*next) == len(queue) {
				return nil
			}
		}
		v, err := w.decide(ctx, j, &w.problem.rules[queue[*next]])
		if err != nil {
			w.rewind(before)
			return err
		}
		if v != rewound {
			*next++
		}
	}
}

func (w *walk) decide(ctx context.Context, j decider, r *rule) (verdict, error) {
	if r.kind == admit {
		v, err := j.try(ctx, w, w.selectors[r.fact])
		w.dropped[r.fact] = v == refused
		return v, err
	}
	if w.dropped[r.fact] {
		return refused, nil
	}
	options := w.problem.Members(r.list)
	for _, option := range options {
		if w.picked[option] {
			return accepted, nil
		}
	}
	for _, option := range options {
		v, err := j.try(ctx, w, w.variables[option])
		if v == accepted {
			w.pick(Pick{option, r.of, r.fact})
		}
		if v != refused || err != nil {
			return v, err
		}
	}
	if r.kind == need {
		return refused, errDeadEnd
	}
	return refused, nil
}

func (w *walk) pick(p Pick) {
	w.picked[p.Var] = true
	w.picks = append(w.picks, p)
	for i := w.first[p.Var]; i != 0; i = w.following[i-1] {
		if w.problem.rules[i-1].kind == wish {
			w.wishes = append(w.wishes, i-1)
		} else {
			w.tasks = append(w.tasks, i-1)
		}
	}
}

// assumptions returns the walk's result in full: the admitted demands, the
// picks, and that nothing else is selected.
func (w *walk) assumptions() []z.Lit {
	all := w.assumed[:0]
	for f, selector := range w.selectors {
		if selector != z.LitNull && !w.dropped[f] {
			all = append(all, selector)
		}
	}
	for _, p := range w.picks {
		all = append(all, w.variables[p.Var])
	}
	for v, m := range w.variables {
		if m != z.LitNull && !w.picked[v] {
			all = append(all, m.Not())
		}
	}
	w.assumed = all
	return all
}
