package explain

import (
	"strconv"
	"strings"

	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/resolver/internal/plan"
	"github.com/tenon-resolver/tenon/resolver/internal/report"
	"github.com/tenon-resolver/tenon/resolver/internal/rules"
	"github.com/tenon-resolver/tenon/resolver/internal/solve"
)

// mostNamed is how many items of a list are named before the rest are counted.
const mostNamed = 3

// name names some candidates of one package.
func (in *inquiry) name(vars []solve.Var) string { return report.Bundles(in.bundles(vars)) }

// noted adds a note in brackets to a name, within those that it has.
func noted(name, note string) string {
	if counted, ok := strings.CutSuffix(name, " versions)"); ok {
		return counted + " versions, " + note + ")"
	}
	return name + " (" + note + ")"
}

// apis names one API, and counts the others.
func apis(list []model.API) string {
	if len(list) == 1 {
		return "the API " + string(list[0])
	}
	return "the API " + string(list[0]) + " (and " + strconv.Itoa(len(list)-1) + " more)"
}

// refusalOf returns the refusal behind an exclusion, or nil.
func (in *inquiry) refusalOf(f *rules.Fact) *plan.Refusal {
	if !f.Barred {
		return nil
	}
	return in.hop.Refusal(f.Slot.Package)
}

// fault continues the name of an excluded bundle, up to the end of the sentence.
func (in *inquiry) fault(f *rules.Fact) string {
	if refusal := in.refusalOf(f); refusal != nil {
		return report.FullStop(report.Refused(in.plan.Request.Policy, f.Slot.Package, refusal.Failure))
	}
	return sentences(f.Fault())
}

// withMessage ends a sentence, and adds the author's message.
func withMessage(sentence string, c *model.Constraint) string { return sentences(sentence, c.Message) }

// sentences ends and joins two sentences, of which the second may be empty.
func sentences(first, second string) string {
	return strings.TrimSpace(report.FullStop(first) + " " + report.FullStop(second))
}
