package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// findingReasons are the reasons that --fail-on takes, beside "all".
var findingReasons = []string{
	tenonv1.ReasonBundleNotFound, tenonv1.ReasonCatalogStale, tenonv1.ReasonChannelGraph, tenonv1.ReasonDeadEnd, tenonv1.ReasonDeprecated,
	tenonv1.ReasonDuplicateBundle, tenonv1.ReasonFileIgnored, tenonv1.ReasonInvalidSkipRange,
	tenonv1.ReasonPackageNotFound, tenonv1.ReasonStranded, tenonv1.ReasonSuspiciousProperty,
	tenonv1.ReasonUnknownConstraint, tenonv1.ReasonUnsupportedKind, tenonv1.ReasonUpgradeLost,
}

const allFindings = "all"

// failingFindings returns the test for findings that fail a check, given --fail-on.
func failingFindings(reasons []string) (func(*tenonv1.Finding) bool, error) {
	fatal := map[string]bool{tenonv1.ReasonUpgradeLost: true}
	known := append([]string{allFindings}, findingReasons...)
	for _, typed := range reasons {
		i := slices.IndexFunc(known, func(reason string) bool { return strings.EqualFold(reason, strings.TrimSpace(typed)) })
		if i >= 0 {
			fatal[known[i]] = true
		} else if near := text.Nearest(typed, slices.Values(known)); near != "" {
			return nil, fmt.Errorf("--fail-on: no finding has the reason %q; did you mean %s?", typed, near)
		} else {
			return nil, fmt.Errorf("--fail-on: no finding has the reason %q; it takes %s", typed, text.List(known, "or", len(known)))
		}
	}
	return func(f *tenonv1.Finding) bool {
		return f.Novelty != tenonv1.Novelty_NOVELTY_KNOWN && (fatal[allFindings] || fatal[f.Reason])
	}, nil
}

// publishedCatalog returns the name of the catalog that --against stands for. It adds
// it to the catalogs to load, unless it is one of them or a server's.
func publishedCatalog(cmd *cobra.Command, target *serviceFlags, against string) (string, error) {
	loads := func(name string) bool {
		return slices.ContainsFunc(target.catalogs.refs, func(ref string) bool { return strings.HasPrefix(ref, name+"=") })
	}
	remote, err := rivalWins(cmd.Flags(), "catalog", "server")
	switch {
	case err != nil || against == "" || remote || loads(against):
		return against, err
	case len(target.catalogs.refs) == 0:
		return "", errors.New("--against needs the catalog to check: add --catalog NAME=REF")
	}
	name := "published"
	for loads(name) {
		name += "'"
	}
	target.catalogs.refs = append(target.catalogs.refs, name+"="+against)
	return name, nil
}

// readBaseline reads an earlier check's result, which a later release may have written.
func readBaseline(in *inputs, path string) (*tenonv1.CheckCatalogResponse, error) {
	data, err := in.read(path)
	if err != nil {
		return nil, err
	}
	earlier := &tenonv1.CheckCatalogResponse{}
	if err := decode.Message(inputName(path), data, earlier); err != nil {
		// Every check counts its bundles; without that, this is some other file.
		if decode.MessageLenient(inputName(path), data, earlier) != nil || earlier.BundleCount == 0 {
			return nil, err
		}
	}
	return earlier, nil
}
