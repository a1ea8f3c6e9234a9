package render

import (
	"cmp"
	"fmt"
	"io"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// Check writes the result of a catalog check for people. What fails the check
// comes last, where a build log ends.
func Check(w io.Writer, style Style, resp *tenonv1.CheckCatalogResponse) error {
	p := &page{style: style}
	subject := func(catalog, pkg, bundle string) string {
		if len(resp.Catalogs) == 1 {
			catalog = ""
		}
		return joined("/", catalog, cmp.Or(bundle, pkg))
	}

	var findings, known, fresh []fault
	for _, f := range resp.Findings {
		findings = append(findings, fault{subject(f.Catalog, f.Package, f.Bundle), f.Reason, f.Message, f.File})
	}
	for _, u := range resp.Uninstallable {
		f := fault{subject: subject(u.Catalog, u.Package, u.Bundle), reason: u.Reason, message: u.Message}
		if u.Novelty == tenonv1.Novelty_NOVELTY_KNOWN {
			f.message = ""
			known = append(known, f)
		} else {
			fresh = append(fresh, f)
		}
	}
	p.faults("Findings", yellow, findings)
	p.faults("Cannot be installed, as in the baseline", faint, known)
	p.faults("Cannot be installed", red, fresh)

	verdict, result := cell{"Passed", green}, "all can be installed"
	if len(fresh) > 0 {
		verdict = cell{"Failed", red}
	}
	if len(resp.Uninstallable) > 0 {
		result = fmt.Sprintf("%d cannot be installed", len(resp.Uninstallable))
	}
	if len(known) > 0 {
		result += fmt.Sprintf(" (%d new)", len(fresh))
	}
	p.heading(verdict, cell{text: fmt.Sprintf(": of %s, %s. %s.", text.Count(int(resp.BundleCount), "bundle"), result, text.Count(len(findings), "finding"))})
	return p.writeTo(w)
}

type fault struct{ subject, reason, message, file string }

func (p *page) faults(title string, c color, faults []fault) {
	if len(faults) == 0 {
		return
	}
	p.heading(cell{title, bold})
	for _, f := range faults {
		p.table(gap, [][]cell{{{text: f.subject}, {f.reason, c}, {f.file, faint}}})
		if f.message != "" {
			p.paragraph(gap+gap, f.message)
		}
	}
}
