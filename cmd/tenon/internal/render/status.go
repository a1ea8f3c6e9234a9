package render

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/tenon-resolver/tenon/cmd/tenon/internal/survey"
	"github.com/tenon-resolver/tenon/internal/text"
)

const (
	screenful     = 40 // rows that are worth reading one by one
	longestState  = 20 // rows of one state, once they are by package
	namedPlaces   = 3  // of a group of rows
	longestDetail = 5  // messages shown of one state
)

const various = "(various)"

// StatusJSON writes a survey as JSON.
func StatusJSON(w io.Writer, report *survey.Report) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(report); err != nil {
		return err
	}
	return writeJSON(w, data.Bytes(), "  ")
}

// StatusYAML writes what StatusJSON would, as YAML.
func StatusYAML(w io.Writer, report *survey.Report) error {
	data, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return writeYAML(w, data)
}

// rowGroup is the rows that differ only in their places.
type rowGroup struct {
	survey.Row
	places []string
}

// Status writes a survey for people: a summary, the packages with the worst first,
// what is wrong with those, and what could not be read. Of many clusters or many
// rows, equal rows make one.
func Status(p *Page, report *survey.Report) {
	p.heading(cell{text: statusSummary(report)})
	grouped := report.Clusters > 1 || len(report.Packages) > screenful
	groups := groupRows(report, func(row survey.Row) survey.Row {
		if row.Message = ""; grouped {
			row.Cluster, row.Namespace = "", ""
		}
		return row
	})
	if len(groups) > screenful {
		groups = slices.DeleteFunc(groups, func(g rowGroup) bool { return g.State == survey.Current })
	}
	hidden := 0
	if len(groups) > 2*screenful {
		groups, hidden = firstOfEachState(byPackage(report, groups), longestState)
	}
	if len(groups) > 0 {
		p.block("", statusTable(groups, grouped))
	}
	if hidden > 0 {
		p.paragraph("", "That leaves out "+text.Count(hidden, "row")+" with lower counts; -o yaml has everything.")
	}

	details := groupRows(report, func(row survey.Row) survey.Row {
		return survey.Row{Package: row.Package, State: row.State, Message: row.Message}
	})
	details = slices.DeleteFunc(details, func(g rowGroup) bool { return !g.State.NeedsAttention() && g.State != survey.NewerChannel })
	details, more := firstOfEachState(details, longestDetail)
	for _, g := range details {
		p.heading(cell{string(g.State), stateColor(g.State)}, cell{": " + g.Package, bold}, cell{text: inPlaces(g.places)})
		p.paragraph(gap, g.Message)
	}
	if more > 0 {
		p.heading(cell{text: "-o yaml has " + text.Count(more, "more explanation") + "."})
	}

	if len(report.Errors) > 0 {
		p.heading(cell{"Errors", red})
	}
	for _, failure := range report.Errors[:min(len(report.Errors), screenful)] {
		p.paragraph(gap, Line(failure.Cluster+": "+strings.TrimPrefix(failure.Message, failure.Cluster+": ")))
	}
	if more := len(report.Errors) - screenful; more > 0 {
		p.paragraph(gap, "-o yaml has "+text.Count(more, "more error")+".")
	}
}

func statusSummary(report *survey.Report) string {
	counts := map[survey.State]int{}
	for _, row := range report.Packages {
		counts[row.State]++
	}
	var parts []string
	for _, state := range survey.States {
		parts = append(parts, counted(counts[state], string(state)))
	}
	summary := joined(": ", text.Count(len(report.Packages), "package")+" on "+text.Count(report.Clusters, "cluster"), joined(", ", parts...))
	if len(report.Errors) > 0 {
		summary += "; " + text.Count(len(report.Errors), "error")
	}
	return summary + "."
}

// groupRows joins the rows of one key: the worst first, then the most widespread.
func groupRows(report *survey.Report, key func(survey.Row) survey.Row) []rowGroup {
	var groups []rowGroup
	at := map[survey.Row]int{}
	for _, row := range report.Packages {
		k, place := key(row), row.Namespace
		if report.Clusters > 1 {
			place = joined("/", row.Cluster, row.Namespace)
		}
		if _, seen := at[k]; !seen {
			at[k], groups = len(groups), append(groups, rowGroup{Row: k})
		}
		groups[at[k]].places = append(groups[at[k]].places, place)
	}
	slices.SortStableFunc(groups, func(a, b rowGroup) int {
		return cmp.Or(a.State.Rank()-b.State.Rank(), len(b.places)-len(a.places), cmp.Compare(a.Package, b.Package))
	})
	return groups
}

// byPackage joins the groups of each package and state. A column in which they differ says so.
func byPackage(report *survey.Report, groups []rowGroup) []rowGroup {
	common := map[[2]string]survey.Row{}
	key := func(row survey.Row) [2]string { return [2]string{string(row.State), row.Package} }
	for _, g := range groups {
		row, seen := common[key(g.Row)]
		if !seen {
			row = g.Row
		}
		if row.Version != g.Version {
			row.Version = various
		}
		if row.Channel != g.Channel {
			row.Channel = various
		}
		if row.Newest != g.Newest {
			row.Newest = survey.Newest{Version: various}
		}
		common[key(row)] = row
	}
	joined := groupRows(report, func(row survey.Row) survey.Row { return common[key(row)] })
	return slices.DeleteFunc(joined, func(g rowGroup) bool { return g.State == "" }) // those of no group
}

// firstOfEachState keeps so many groups of each state, and counts the rest.
func firstOfEachState(groups []rowGroup, most int) (kept []rowGroup, rest int) {
	all, seen := len(groups), map[survey.State]int{}
	kept = slices.DeleteFunc(groups, func(g rowGroup) bool {
		seen[g.State]++
		return seen[g.State] > most
	})
	return kept, all - len(kept)
}

func statusTable(groups []rowGroup, grouped bool) [][]cell {
	last := []string{"NAMESPACE"}
	if grouped {
		last = []string{"COUNT", "WHERE"}
	}
	rows := [][]cell{cells(faint, append([]string{"STATE", "PACKAGE", "VERSION", "CHANNEL", "NEWEST"}, last...)...)}
	for _, g := range groups {
		newest := g.Newest.Version
		if g.Newest.Channel != "" && g.Newest.Channel != g.Channel {
			newest += " in " + g.Newest.Channel
		}
		row := append(cells(stateColor(g.State), string(g.State)), cells(plain, g.Package, cmp.Or(g.Version, "-"), cmp.Or(g.Channel, "-"), cmp.Or(newest, "-"))...)
		if grouped {
			row = append(row, cell{text: strconv.Itoa(len(g.places))})
		}
		rows = append(rows, append(row, cell{text: cmp.Or(listPlaces(g.places), "-")}))
	}
	return rows
}

func listPlaces(places []string) string {
	return text.List(slices.DeleteFunc(slices.Clone(places), func(place string) bool { return place == "" }), "and", namedPlaces)
}

func inPlaces(places []string) string {
	if list := listPlaces(places); list != "" {
		return " in " + list
	}
	return ""
}

func stateColor(state survey.State) color {
	switch {
	case state == survey.Current:
		return green
	case state.NeedsAttention():
		return red
	}
	return yellow
}
