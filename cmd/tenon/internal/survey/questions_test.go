package survey

import (
	"slices"
	"testing"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

func TestDistinctNeighborsKeepsTheFirstOfEachBundle(t *testing.T) {
	var kept []string
	for _, n := range DistinctNeighbors([]*tenonv1.Neighbor{
		{Namespace: "first", Installed: &tenonv1.InstalledPackage{Package: "kiln", Version: "1.0.0", ObjectName: "ours"}},
		{Namespace: "again", Installed: &tenonv1.InstalledPackage{Package: "kiln", Version: "1.0.0", ObjectName: "theirs"}},
		{Namespace: "newer", Installed: &tenonv1.InstalledPackage{Package: "kiln", Version: "2.0.0"}},
		{Namespace: "forked", Installed: &tenonv1.InstalledPackage{Package: "kiln", Version: "1.0.0", Catalog: "fork"}},
		{Namespace: "other", Installed: &tenonv1.InstalledPackage{Package: "loom", Version: "1.0.0"}},
	}) {
		kept = append(kept, n.Namespace)
	}
	if want := []string{"first", "newer", "forked", "other"}; !slices.Equal(kept, want) {
		t.Errorf("got %v, want %v", kept, want)
	}
}
