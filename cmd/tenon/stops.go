package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/tenon-resolver/tenon/internal/limits"
	"github.com/tenon-resolver/tenon/internal/model"
	"github.com/tenon-resolver/tenon/internal/versions"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// versionMark, in a catalog's reference, stands for each minor version of a cluster.
const versionMark = "{version}"

// currentVersion returns the version that a cluster is known by.
func currentVersion(cluster *tenonv1.Cluster) (v versions.Version, isOpenShift bool, err error) {
	given := cmp.Or(cluster.GetOpenshiftVersion(), cluster.GetKubernetesVersion())
	if given == "" {
		return v, false, errors.New("the cluster's version is not known: add --openshift-version or --kubernetes-version")
	}
	if v, err = versions.ParsePlatform(given, 2); err != nil {
		err = fmt.Errorf("the cluster's version: %w", err)
	}
	return v, cluster.GetOpenshiftVersion() != "", err
}

// stopsTo makes a stop of each minor version after a cluster's own, up to a goal.
func stopsTo(cluster *tenonv1.Cluster, to string) ([]*tenonv1.Stop, error) {
	from, isOpenShift, err := currentVersion(cluster)
	if err != nil {
		return nil, err
	}
	goal, err := versions.ParsePlatform(to, 2)
	if err != nil {
		return nil, fmt.Errorf("--to: %w", err)
	}
	platform, compare, next := "Kubernetes", versions.CompareMinor, versions.NextMinor
	stop := func(version string) *tenonv1.Stop { return &tenonv1.Stop{KubernetesVersion: version} }
	if isOpenShift {
		platform, compare = "OpenShift", versions.CompareOpenShift
		next = func(v versions.Version) versions.Version { return versions.NextOpenShift(v, goal) }
		stop = func(version string) *tenonv1.Stop { return &tenonv1.Stop{OpenshiftVersion: version} }
	}
	if compare(goal, from) < 0 {
		return nil, fmt.Errorf("--to %s goes backwards: the cluster runs %s %s", to, platform, from.Minor())
	}
	if major, minor := goal.MajorMinor(); isOpenShift && major == 4 && minor > versions.LastOpenShift4 {
		return nil, fmt.Errorf("--to %s: OpenShift 4 ends at 4.%d, which is also 5.0", to, versions.LastOpenShift4)
	}
	var stops []*tenonv1.Stop
	for v := next(from); compare(v, goal) < 0; v = next(v) {
		if stops = append(stops, stop(v.Minor())); len(stops) >= limits.Stops {
			return nil, fmt.Errorf("--to %s is more than %d minor versions from %s %s, which the cluster runs", to, limits.Stops, platform, from.Minor())
		}
	}
	return append(stops, stop(to)), nil
}

// expandVersions returns refs with a catalog for each version in place of one that
// has versionMark. It makes each stand for today's at its stop.
func expandVersions(refs []string, req *tenonv1.PlanClusterUpgradeRequest) ([]string, error) {
	var now, later []string
	for _, flag := range refs {
		name, ref, _ := strings.Cut(flag, "=")
		if !strings.Contains(ref, versionMark) {
			now = append(now, flag)
			continue
		}
		from, isOpenShift, err := currentVersion(req.Request.Cluster)
		if err != nil {
			return nil, err
		}
		last := from.Minor()
		now = append(now, name+"="+strings.ReplaceAll(ref, versionMark, last))
		for _, stop := range req.Stops {
			given := stop.KubernetesVersion
			if isOpenShift {
				given = stop.OpenshiftVersion
			}
			// The resolver names a version that it cannot read.
			v, err := versions.ParsePlatform(given, 2)
			if err != nil || v.Minor() == last || stop.Catalogs[name] != "" {
				continue
			}
			if last = v.Minor(); stop.Catalogs == nil {
				stop.Catalogs = make(map[string]string)
			}
			stop.Catalogs[name] = name + "-" + last
			later = append(later, stop.Catalogs[name]+"="+strings.ReplaceAll(ref, versionMark, last))
		}
	}
	return append(now, model.Distinct(later)...), nil
}
