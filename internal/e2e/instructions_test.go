//go:build e2e

package e2e

import (
	"regexp"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
)

var (
	numbered  = regexp.MustCompile(`(?m)^# \d+\. .*(\n#  +.*)*`)
	lineBreak = regexp.MustCompile(`\n#  +`)
	separator = regexp.MustCompile(`, | and `)
)

// instructions returns the numbered comments of `-o subscriptions`, without their numbers.
func instructions(file string) (all []string) {
	for _, comment := range numbered.FindAllString(file, -1) {
		_, text, _ := strings.Cut(lineBreak.ReplaceAllString(comment, " "), ". ")
		all = append(all, text)
	}
	return all
}

// follow does what the comments of `-o subscriptions` say, as a person would,
// and fails on one that it does not know.
func (s *scope) follow(file string) {
	s.t.Helper()
	s.t.Log(file)
	// edit changes the file's document that has an object of this name.
	edit := func(name, pattern, replacement string) {
		documents := regexp.MustCompile(`(?m)^(# )?---\n(.*[^-]\n)*`)
		file = documents.ReplaceAllStringFunc(file, func(document string) string {
			if !regexp.MustCompile(`kind: Subscription\n.*metadata:\n.* name: ` + regexp.QuoteMeta(name) + `\n`).MatchString(document) {
				return document
			}
			return regexp.MustCompile(pattern).ReplaceAllString(document, replacement)
		})
	}
	var waitedBefore []v1alpha1.InstallPlan
	var mustWait bool
	for _, instruction := range instructions(file) {
		var words []string
		says := func(pattern string) bool {
			words = regexp.MustCompile(pattern).FindStringSubmatch(instruction)
			return words != nil
		}
		switch {
		case says(`^Apply this file( again)?\.$`):
			if s.stale != nil && words[1] != "" {
				s.awaitOffer(s.stale...)
			}
			waitedBefore = s.waiting()
			for i, document := range strings.Split(file, "\n---\n") {
				if s.slow && i > 1 {
					s.settle()
				}
				s.apply(document)
			}
		case says(`^In Subscription (\S+), in this file, set channel to (\S+)\.$`):
			edit(words[1], `channel: .*`, "channel: "+words[2])
		case says(`^In this file, uncomment Subscription (\S+)\.$`):
			edit(words[1], `(?m)^# `, "")
		case says(`^Delete any InstallPlan that was waiting for approval before step \d+\.$`):
			for _, plan := range waitedBefore {
				s.delete(installPlans, plan.Name)
			}
		case says(`^Wait until the Subscription of each bundle below names a new one in status.installPlanRef\.$`):
			mustWait = true
		case says(`^Delete Subscription (\S+), and then the ClusterServiceVersion (\S+)\.$`):
			s.delete(subscriptions, words[1])
			s.delete(csvs, words[2])
		case says(`^Approve the newest InstallPlan, for (.+)\. Wait until each CSV has succeeded\.$`):
			bundles := separator.Split(words[1], -1)
			if mustWait {
				s.awaitReferences(bundles)
			}
			mustWait = false
			s.approve(bundles...)
			s.awaitSucceeded(bundles...)
		case says(`^Leave any other InstallPlan unapproved`):
			s.settle()
		default:
			s.t.Fatalf("cannot follow %q", instruction)
		}
	}
}
