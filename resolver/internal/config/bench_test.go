package config_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// BenchmarkClusterAWS resolves a chart with a 178 KB schema, and its subchart, under three layers,
// one of which has a key to prune.
func BenchmarkClusterAWS(b *testing.B) {
	charts := must(catalog.Load(b.Context(), "charts", testfiles.Real(b, "umbrella")))
	r := must(resolver.New([]*catalog.Catalog{charts}, resolver.Options{}))
	req := parseRequest(b, `
sharedConfig:
- name: platform
  values: {fleet: eu, global: {metadata: {servicePriority: medium}}}
installs:
- package: cluster-aws
  config:
  - name: cluster
  - name: pools
    values: {global: {nodePools: {pool0: {instanceType: m6i.xlarge, minSize: 1, maxSize: 3}}}}`)
	req.Installs[0].Config[0].Values = must(decode.Values("cluster", []byte(awsValues)))

	resp := must(r.Resolve(b.Context(), req)) // compiles the schemas
	if pruned := resp.GetPackages()[0].GetConfig().GetPruned(); resp.GetOutcome() != tenonv1.Outcome_OUTCOME_COMPLETE || len(pruned) != 1 {
		b.Fatalf("got %v, with %v pruned", resp.GetOutcome(), pruned)
	}
	b.ReportAllocs()
	for b.Loop() {
		must(r.Resolve(b.Context(), req))
	}
}

// BenchmarkViews resolves five real charts, each with a shared layer and one of its own.
func BenchmarkViews(b *testing.B) {
	r := must(resolver.New([]*catalog.Catalog{
		must(catalog.Load(b.Context(), "umbrella", testfiles.Real(b, "umbrella"))),
		must(catalog.Load(b.Context(), "charts", testfiles.Real(b, "charts"))),
	}, resolver.Options{}))
	req := parseRequest(b, `
sharedConfig: [{name: platform, values: {fleet: eu}}]
installs:
- {package: cluster-aws, config: [{name: own}]}
- {package: cert-manager, config: [{name: own, values: {replicaCount: 2}}]}
- {package: nginx-ingress, config: [{name: own, values: {controller: {kind: daemonset}}}]}
- {package: prometheus, config: [{name: own, values: {alertmanager: {replicaCount: 2}}}]}
- {package: traefik, config: [{name: own, values: {deployment: {replicas: 3}}}]}`)
	req.Installs[0].Config[0].Values = must(decode.Values("cluster", []byte(awsValues)))
	for _, view := range []tenonv1.View{tenonv1.View_VIEW_UNSPECIFIED, tenonv1.View_VIEW_BRIEF} {
		b.Run(view.String(), func(b *testing.B) {
			req.View = view
			if resp := must(r.Resolve(b.Context(), req)); resp.GetOutcome() != tenonv1.Outcome_OUTCOME_COMPLETE {
				b.Fatal(resp.GetOutcome())
			}
			b.ReportAllocs()
			size := 0
			for b.Loop() {
				size = len(must(proto.Marshal(must(r.Resolve(b.Context(), req)))))
			}
			b.ReportMetric(float64(size), "response-bytes")
		})
	}
}
