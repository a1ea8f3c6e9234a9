package oracle

import (
	"context"
	"slices"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestCheckCatalogAgreesWithResolve(t *testing.T) {
	forAll(t, 200, features{}, checkAgrees, "installable", tenonv1.ReasonConflict, tenonv1.ReasonRequiredDependencyNotSatisfied, tenonv1.ReasonRequiredResourceNotSupported)
}

// checkAgrees asks for each bundle by name, on the trial's cluster.
func checkAgrees(c *trial) *fault {
	cl := c.cluster.message()
	check, err := c.resolver.CheckCatalog(context.Background(), &tenonv1.CheckCatalogRequest{Catalogs: c.search, Cluster: cl})
	if err != nil {
		return faultf("error", "%v", err)
	}
	bundles := filter(c.bundles, func(b *bundle) bool { return slices.Contains(c.searched(), b.catalog) })
	if int(check.BundleCount) != len(bundles) {
		return faultf("count", "checked %d bundles, want %d", check.BundleCount, len(bundles))
	}
	for _, b := range bundles {
		resp, f := c.ask(&tenonv1.ResolveRequest{Catalogs: c.search, Cluster: cl, Installs: []*tenonv1.Install{{Package: b.pkg, Catalog: b.catalog, Bundle: b.name()}}})
		if f != nil {
			return f
		}
		p := statusOf(resp, b.pkg)
		listed := find(check.Uninstallable, func(u *tenonv1.UninstallableBundle) bool { return u.Catalog == b.catalog && u.Bundle == b.name() })
		c.seen.note("installable", listed == nil)
		c.seen.note(listed.GetReason(), listed != nil)
		if installs := resp.Outcome == tenonv1.Outcome_OUTCOME_COMPLETE; installs != (listed == nil) {
			return faultf("verdict", "the check says of %s/%s {%v}, and by name it %s", b.catalog, b.name(), listed, describe(resp))
		}
		if listed != nil && (listed.Message == "" || p.State == stateBlocked && listed.Reason != p.Reason) {
			return faultf("reason", "the check says {%v}, and by name it %s", listed, describe(resp))
		}
	}
	return nil
}
