package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-resolver/tenon/internal/text"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// installation is a package, and the object that stands for it on the cluster.
type installation struct {
	*tenonv1.InstalledPackage
	namespace string
	object    string // such as "ClusterExtension kiln"
}

// installed returns what OLM v0 and v1 have installed, by package.
func (c *Client) installed(ctx context.Context, served Served) ([]*tenonv1.InstalledPackage, error) {
	operators, err := c.operators(ctx, served)
	if err != nil {
		return nil, err
	}
	extensions, err := c.extensions(ctx, served)
	if err != nil {
		return nil, err
	}
	all := slices.Concat(operators, extensions)
	slices.SortFunc(all, func(a, b installation) int {
		return cmp.Or(cmp.Compare(a.Package, b.Package), cmp.Compare(a.namespace, b.namespace), cmp.Compare(a.object, b.object))
	})
	var packages []*tenonv1.InstalledPackage
	for i, one := range all {
		if i+1 < len(all) && all[i+1].Package == one.Package {
			return nil, installedTwice(slices.DeleteFunc(all, func(other installation) bool { return other.Package != one.Package }))
		}
		if renamed, ok := c.opts.Catalogs[one.Catalog]; ok {
			one.Catalog = renamed
		}
		packages = append(packages, one.InstalledPackage)
	}
	return packages, nil
}

// installedTwice explains why the copies of one package, sorted by namespace,
// cannot be in one request.
func installedTwice(copies []installation) error {
	var places []string
	for _, one := range copies {
		places = append(places, fmt.Sprintf("in namespace %s (%s)", one.namespace, one.object))
	}
	advice := []string{"a request holds a package once"}
	if copies[0].namespace != copies[len(copies)-1].namespace {
		advice = append(advice, "read one namespace at a time")
	}
	return fmt.Errorf("package %q is installed %s; %s", copies[0].Package, text.List(places, "and", 5), strings.Join(advice, ", so "))
}
