package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

const mostAlike = 5 // bundles named after the first that fail for its cause

// Check writes the result of a catalog check for people. What fails the check
// comes last, where a build log ends.
func Check(p *Page, resp *tenonv1.CheckCatalogResponse, fails func(*tenonv1.Finding) bool) {
	subject := func(catalog, pkg, bundle string) string {
		if len(resp.Catalogs) == 1 {
			catalog = ""
		}
		return joined("/", catalog, cmp.Or(bundle, pkg))
	}

	var findings, fatal, known, fresh []fault
	for _, f := range resp.Findings {
		section := &findings
		if fails(f) {
			section = &fatal
		}
		*section = append(*section, fault{f.Package, subject(f.Catalog, f.Package, f.Bundle), f.Reason, f.Message, f.File})
	}
	for _, u := range resp.Uninstallable {
		f := fault{pkg: u.Package, subject: subject(u.Catalog, u.Package, u.Bundle), reason: u.Reason, message: u.Message}
		if u.Novelty == tenonv1.Novelty_NOVELTY_KNOWN {
			f.message = ""
			known = append(known, f)
		} else {
			fresh = append(fresh, f)
		}
	}
	p.faults("Findings", yellow, findings)
	p.faults("Cannot be installed, as in the baseline", faint, known)
	p.faults("Findings that fail the check", red, fatal)
	p.faults("Cannot be installed", red, fresh)

	verdict, result := cell{"Passed", green}, "all can be installed"
	if len(fresh)+len(fatal) > 0 {
		verdict = cell{"Failed", red}
	}
	if len(resp.Uninstallable) > 0 {
		result = fmt.Sprintf("%d cannot be installed", len(resp.Uninstallable))
	}
	if len(known) > 0 {
		result += fmt.Sprintf(" (%d new)", len(fresh))
	}
	found := text.Count(len(resp.Findings), "finding")
	if len(fatal) > 0 {
		found += fmt.Sprintf(" (%d failing)", len(fatal))
	}
	p.heading(verdict, cell{text: fmt.Sprintf(": of %s, %s. %s.", text.Count(int(resp.BundleCount), "bundle"), result, found)})
}

type fault struct{ pkg, subject, reason, message, file string }

// cause is a fault without the "PACKAGE VERSION" that its message may start with.
func (f fault) cause() fault {
	if rest, ok := strings.CutPrefix(f.message, f.pkg+" "); ok {
		_, f.message, _ = strings.Cut(rest, " ")
	}
	f.subject = ""
	return f
}

// faults writes a section, in which neighbours that fail for one cause share
// the message of the first.
func (p *Page) faults(title string, c color, faults []fault) {
	if len(faults) > 0 {
		p.heading(cell{title, bold})
	}
	for len(faults) > 0 {
		first := faults[0]
		var alike []string
		for faults = faults[1:]; len(faults) > 0 && faults[0].cause() == first.cause(); faults = faults[1:] {
			alike = append(alike, faults[0].subject)
		}
		p.table(gap, [][]cell{{{text: first.subject}, {first.reason, c}, {first.file, faint}}})
		if first.message != "" {
			p.paragraph(gap+gap, first.message)
		}
		if alike != nil {
			p.paragraph(gap+gap, "So too "+text.List(alike, "and", mostAlike)+".")
		}
	}
}
