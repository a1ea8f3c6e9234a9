package config_test

import (
	"testing"

	"github.com/tenon-resolver/tenon/catalog"
	"github.com/tenon-resolver/tenon/internal/decode"
	"github.com/tenon-resolver/tenon/internal/testfiles"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
	"github.com/tenon-resolver/tenon/resolver"
)

// BenchmarkClusterAWS resolves a chart with a 178 KB schema under three layers,
// one of which has a key to prune.
func BenchmarkClusterAWS(b *testing.B) {
	charts := must(catalog.Load(b.Context(), "charts", testfiles.Real(b, "charts")))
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

	resp := must(r.Resolve(b.Context(), req)) // compiles the schema
	if pruned := resp.GetPackages()[0].GetConfig().GetPruned(); resp.GetOutcome() != tenonv1.Outcome_OUTCOME_COMPLETE || len(pruned) != 1 {
		b.Fatalf("got %v, with %v pruned", resp.GetOutcome(), pruned)
	}
	b.ReportAllocs()
	for b.Loop() {
		must(r.Resolve(b.Context(), req))
	}
}
