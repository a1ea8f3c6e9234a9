package render

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const longestOrder = 12 // names shown of the order of steps

// Plan writes the answer to req for people: a summary, the packages, what there
// is to know of each, warnings, and last what is held back or blocked.
func Plan(p *Page, req *tenonv1.ResolveRequest, resp *tenonv1.ResolveResponse) {
	all := entries(req, resp)
	p.heading(outcomeWord(resp.Outcome), cell{text: ": " + changes(all) + "."})

	askedNothing := len(req.GetInstalls())+len(req.GetRemoves()) == 0
	t := newTree(all, func(e *entry) bool {
		return askedNothing || e.asked || e.verb() != keep || e.status().text != ""
	})
	p.block("", t.rows)
	if remarks := joined("\n", order(resp.Steps), unchangedLine(len(all)-len(t.shown))); remarks != "" {
		p.blank()
		p.paragraph("", remarks)
	}
	for _, e := range t.shown {
		p.section(e.Package, notes(e))
	}
	p.warnings(resp.Warnings)
	for _, e := range all {
		p.explanation(e)
	}
}

// BatchLine writes in one line what an item of a batch came to.
func BatchLine(w io.Writer, answer *tenonv1.ResolveBatchResponse) error {
	summary := "Error: " + answer.GetError().GetMessage()
	if resp := answer.GetResponse(); resp != nil {
		summary = outcomeWord(resp.Outcome).text + ": " + changes(entries(nil, resp)) + "." + shortfalls(resp.Packages)
	}
	_, err := fmt.Fprintf(w, "%s\t%s\n", Line(answer.Id), Line(summary))
	return err
}

// shortfalls names the packages that are blocked, held back or stranded.
func shortfalls(packages []*tenonv1.PackageStatus) (sentences string) {
	names := map[string][]string{}
	for _, p := range packages {
		if p.State == tenonv1.State_STATE_BLOCKED {
			names["Blocked"] = append(names["Blocked"], p.Package+" ("+p.Reason+")")
		} else {
			names[p.Reason] = append(names[p.Reason], p.Package)
		}
	}
	for _, kind := range [][2]string{{"Blocked", "Blocked"}, {tenonv1.ReasonHeldBack, "Held back"}, {tenonv1.ReasonStranded, "Stranded"}} {
		if list := names[kind[0]]; list != nil {
			sentences += " " + kind[1] + ": " + text.List(list, "and", longestOrder) + "."
		}
	}
	return sentences
}

func outcomeWord(outcome tenonv1.Outcome) cell {
	switch outcome {
	case tenonv1.Outcome_OUTCOME_COMPLETE:
		return cell{"Complete plan", green}
	case tenonv1.Outcome_OUTCOME_PARTIAL:
		return cell{"Partial plan", yellow}
	}
	return cell{"Blocked plan", red}
}

func changes(all []*entry) string {
	counts, short := map[verb]int{}, 0
	for _, e := range all {
		counts[e.verb()]++
		if e.Reason == tenonv1.ReasonHeldBack {
			short++
		}
	}
	var work string
	for _, v := range []verb{install, upgrade, downgrade, reconfigure, remove} {
		work = joined(", ", work, counted(counts[v], "to "+string(v)))
	}
	lacking := joined(", ", counted(short, "held back"), counted(counts[blocked], "blocked"))
	if lacking == "" {
		return cmp.Or(work, "nothing to do")
	}
	return cmp.Or(work, "no steps") + ", " + lacking
}

// counted puts a number before some words, or returns "" for none.
func counted(n int, words string) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%d %s", n, words)
}

// order names the steps' packages in turn, if there are several. A package that
// takes turns with others is named with the version that each turn ends on.
func order(steps []*tenonv1.Step) string {
	var turns []*tenonv1.Step
	turnsOf := map[string]int{}
	for i, step := range steps {
		if i+1 == len(steps) || steps[i+1].Package != step.Package {
			turns = append(turns, step)
			turnsOf[step.Package]++
		}
	}
	if len(turns) < 2 {
		return ""
	}
	if len(turns) > longestOrder {
		last := slices.MaxFunc(steps, func(a, b *tenonv1.Step) int { return cmp.Compare(a.Hop, b.Hop) })
		return fmt.Sprintf("Order: %d steps in %s, which -o yaml lists.", len(steps), text.Count(int(last.Hop), "hop"))
	}
	names := make([]string, len(turns))
	for i, step := range turns {
		if names[i] = step.Package; turnsOf[step.Package] > 1 {
			names[i] = joined(" ", step.Package, step.Version)
		}
	}
	return "Order: " + Line(text.List(names, "and then", longestOrder)) + "."
}

func unchangedLine(count int) string {
	if count == 0 {
		return ""
	}
	return "Unchanged: " + text.Count(count, "other installed package") + "."
}

// notes returns what there is to know of a package that is not blocked.
func notes(e *entry) [][]cell {
	if e.verb() == blocked {
		return nil
	}
	var rows [][]cell
	note := func(label cell, message string) { rows = append(rows, []cell{label, {text: message}}) }
	if route := e.route(); len(route) > 1 {
		note(cell{"route", cyan}, "in "+route[0].channel+": "+shortPath(route[0].versions))
		for _, next := range route[1:] {
			note(cell{}, "change to "+next.channel+": "+shortPath(next.versions))
		}
	} else if path := e.path(); len(path) > 2 {
		note(cell{"path", cyan}, shortPath(path))
	}
	for _, r := range e.Skipped {
		_, _, kind := model.API(r.Api).Split()
		note(cell{"skipped", yellow}, joined(": ", kind+" "+joined("/", r.Namespace, r.Name), r.Message))
	}
	for _, u := range e.Unsatisfied {
		if !e.isOfRejectedBundle(u) {
			note(cell{"missing", yellow}, unmet(u))
		}
	}
	// A condition that only repeats what is missing is already in the table.
	if c := e.worstCondition(); c != nil && !slices.ContainsFunc(e.Unsatisfied, func(u *tenonv1.Unsatisfied) bool {
		return u.Reason == c.Reason || u.Message != "" && strings.HasPrefix(c.Message, u.Message)
	}) {
		note(conditionWord(c), cmp.Or(c.Message, c.Reason))
	}
	return append(rows, configNotes(e)...)
}

func unmet(u *tenonv1.Unsatisfied) string {
	return fmt.Sprintf("(%s) %s", intentWord(u.Intent), cmp.Or(u.Message, u.Package, u.Api, u.Constraint.GetType()))
}

func (p *Page) warnings(warnings []*tenonv1.Warning) {
	var rows [][]cell
	for _, w := range warnings {
		rows = append(rows, warningRow(w))
	}
	p.section("Warnings", rows)
}

func warningRow(w *tenonv1.Warning) []cell {
	return []cell{{w.Reason, yellow}, {text: withSubject(w.Package, w.Message)}}
}

// withSubject puts a subject before a message that does not name it.
func withSubject(subject, message string) string {
	if strings.Contains(message, subject) {
		return message
	}
	return joined(": ", subject, message)
}

// explanation writes why a package is blocked or short of its best candidate,
// and the unmet requirements that the explanation had no need of.
func (p *Page) explanation(e *entry) {
	if e.Reason == "" {
		return
	}
	explanation := cmp.Or(e.Explanation.GetText(), e.Package+": "+e.Reason)
	headline, rest, _ := strings.Cut(explanation, "\n")
	p.blank()
	p.wrap(e.status().color, Line(headline), 0, 0)
	p.out.WriteByte('\n')
	if rest != "" {
		p.paragraph("", rest)
	}
	var rows [][]cell
	for _, u := range e.Unsatisfied {
		if subject := cmp.Or(u.Api, u.Package); e.isOfRejectedBundle(u) && !strings.Contains(explanation, subject) {
			rows = append(rows, []cell{{"Also missing", yellow}, {text: unmet(u)}})
		}
	}
	p.block("", rows)
}
