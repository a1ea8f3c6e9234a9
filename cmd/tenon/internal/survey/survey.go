// Package survey says how the packages of a scope stand against their catalogs.
package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

// State is how a package stands.
type State string

// A package has the first of these that applies.
const (
	Stuck        State = "Stuck"
	Unavailable  State = "Unavailable"
	NotInCatalog State = "NotInCatalog"
	Incompatible State = "Incompatible"
	Stranded     State = "Stranded"
	HeldBack     State = "HeldBack"
	Behind       State = "Behind"
	NewerChannel State = "NewerChannel"
	Current      State = "Current"
)

// States lists them all, worst first.
var States = []State{Stuck, Unavailable, NotInCatalog, Incompatible, Stranded, HeldBack, Behind, NewerChannel, Current}

// Rank is a state's place in States.
func (s State) Rank() int { return slices.Index(States, s) }

// NeedsAttention reports whether s is worse than waiting for an upgrade.
func (s State) NeedsAttention() bool { return s.Rank() < Behind.Rank() }

// Report is the survey of any number of clusters.
type Report struct {
	Packages []Row     `json:"packages"`
	Errors   []Failure `json:"errors,omitempty"`
	Clusters int       `json:"-"` // how many were asked about
}

// Row is one package of one scope.
type Row struct {
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace,omitempty"`
	Package   string `json:"package"`
	Version   string `json:"version,omitempty"`
	Channel   string `json:"channel,omitempty"`
	State     State  `json:"state"`
	Newest    Newest `json:"newest,omitzero"`
	Message   string `json:"message,omitempty"`
}

// Newest is where a package ends if it may take any channel, unless it stays.
type Newest struct {
	Version string `json:"version,omitempty"`
	Channel string `json:"channel,omitempty"`
}

// Failure is a cluster, or a scope of one, that has no rows.
type Failure struct {
	Cluster string `json:"cluster"`
	Message string `json:"message"`
}

// Resolve plans a request.
type Resolve func(context.Context, *tenonv1.ResolveRequest) (*tenonv1.ResolveResponse, error)

// Rows returns a row for each package that req has installed or asks for, by name.
// They name no cluster and no namespace.
func Rows(ctx context.Context, resolve Resolve, req *tenonv1.ResolveRequest) ([]Row, error) {
	var plans [3]plan
	for i, question := range []*tenonv1.ResolveRequest{asItIs(req), upgraded(req), upgradedByAnyChannel(req)} {
		response, err := resolve(ctx, question)
		if err != nil {
			return nil, err
		}
		plans[i] = index(response)
	}
	today, next, furthest := plans[0], plans[1], plans[2]

	var rows []Row
	listed := map[string]bool{}
	for _, p := range req.GetCluster().GetInstalled() {
		now, end := today.status[p.Package], furthest.status[p.Package]
		row := Row{Package: p.Package, Version: cmp.Or(p.Version, now.GetVersion()), Channel: cmp.Or(p.Channel, next.status[p.Package].GetChannel())}
		if row.State, row.Message = judge(p, today, next); row.State == Unavailable && olmHasSeenMore(req.Cluster, p) {
			row.State, row.Message = judgeWorking(p.Package, today, next)
		}
		if end.GetState() == tenonv1.State_STATE_UPGRADED {
			row.Newest = Newest{end.Version, end.Channel}
		}
		rows, listed[p.Package] = append(rows, row), true
	}
	for _, wanted := range slices.Concat(req.GetInstalls(), req.GetCluster().GetRequested()) {
		if !listed[wanted.Package] {
			end := next.status[wanted.Package]
			rows = append(rows, Row{Package: wanted.Package, Channel: cmp.Or(wanted.Channel, end.GetChannel()), State: Stuck, Message: whyStuck(end)})
			listed[wanted.Package] = true
		}
	}
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Compare(a.Package, b.Package) })
	return rows, nil
}

// olmHasSeenMore reports whether OLM found the APIs that p needs, where the facts do
// not say what is served: it lets no CSV succeed without them.
func olmHasSeenMore(c *tenonv1.Cluster, p *tenonv1.InstalledPackage) bool {
	return len(c.Apis) == 0 && p.Installer == tenonv1.Installer_INSTALLER_OLM_V0 && p.Health == tenonv1.Health_HEALTH_AVAILABLE
}

// judge returns the state of an installed package.
func judge(p *tenonv1.InstalledPackage, today, next plan) (_ State, message string) {
	for _, c := range today.status[p.Package].GetConditions() {
		if c.Type == tenonv1.ConditionAvailable && c.Status == tenonv1.ConditionFalse {
			if misfit := today.warning(p.Package, tenonv1.ReasonClusterIncompatible); misfit != "" {
				return Unavailable, c.Message + " " + misfit
			}
			return Unavailable, c.Message
		}
	}
	return judgeWorking(p.Package, today, next)
}

func judgeWorking(name string, today, next plan) (_ State, message string) {
	end := next.status[name]
	reason, why := end.GetReason(), end.GetExplanation().GetText()
	switch misfit := today.warning(name, tenonv1.ReasonClusterIncompatible); {
	case reason == tenonv1.ReasonPackageNotFound:
		return NotInCatalog, why
	case misfit != "":
		return Incompatible, misfit
	case slices.Contains(noWayOn, reason):
		return Stranded, why
	case reason != "":
		return HeldBack, why
	case end.GetState() == tenonv1.State_STATE_UPGRADED:
		return Behind, fmt.Sprintf("%s can be upgraded to %s.", name, cmp.Or(end.Version, end.Bundle))
	}
	if newer := next.warning(name, tenonv1.ReasonNewerChannel); newer != "" {
		return NewerChannel, newer
	}
	return Current, ""
}

// noWayOn are the reasons of a package that its channel leads nowhere.
var noWayOn = []string{tenonv1.ReasonStranded, tenonv1.ReasonNoUpgradePath, tenonv1.ReasonChannelNotFound, tenonv1.ReasonVersionNotFound}

func whyStuck(end *tenonv1.PackageStatus) string {
	if end.GetState() != tenonv1.State_STATE_ADDED {
		return end.GetExplanation().GetText()
	}
	return fmt.Sprintf("%s can be installed. If its installer is not at work on it, look for a pending approval or an error there.",
		cmp.Or(end.Bundle, end.Package))
}

// plan is a response by package.
type plan struct {
	status   map[string]*tenonv1.PackageStatus
	warnings map[[2]string]string
}

func index(response *tenonv1.ResolveResponse) plan {
	p := plan{make(map[string]*tenonv1.PackageStatus, len(response.Packages)), map[[2]string]string{}}
	for _, status := range response.Packages {
		p.status[status.Package] = status
	}
	for _, w := range slices.Backward(response.Warnings) {
		p.warnings[[2]string{w.Package, w.Reason}] = w.Message
	}
	return p
}

// warning returns the message of a package's first warning with a reason, or nothing.
func (p plan) warning(name, reason string) string { return p.warnings[[2]string{name, reason}] }
