package oracle

import (
	"fmt"

	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var bundleConfigs = []string{
	`{"defaults":{"size":1}}`,
	`{"defaults":{"size":2,"log":{"level":"info"}}}`,
	`{"defaults":{"size":1},"schema":{"type":"object","additionalProperties":false,"properties":{"size":{"type":"integer"},"log":{"type":"object"}}}}`,
	`{"schema":{"type":"object","properties":{"size":{"type":"integer","maximum":2}}}}`,
	`{"schema":{"type":"object","required":["size"]}}`,
	`{"defaults":{"log":{"level":"warn"}},"sharedLayers":"Refuse"}`,
}

// addLayers gives a query layers, some of which some schemas refuse.
func addLayers(d dice, w *world, q *query, with features) {
	layers := func(prefix string) (list []*tenonv1.ConfigLayer) {
		for len(list) < 3 && d.percent(45) {
			layer := new(tenonv1.ConfigLayer)
			values := oneOf(d, `{"size":2}`, `{"size":3}`, `{"size":"big"}`, `{"size":null}`, `{"region":"north"}`, `{"log":{"level":"debug"}}`)
			mustParse(`{"values":`+values+`}`, layer)
			layer.Name, layer.Kind, layer.Strategy = fmt.Sprint(prefix, len(list)), oneOf(d, "", "", "", "Proxy"), tenonv1.ConfigStrategy(d.IntN(3))
			list = append(list, layer)
		}
		return list
	}
	q.shared = layers("shared")
	for _, layer := range q.shared {
		layer.Packages = someOf(d, oneOf(d, 0, 0, 2), w.packages)
		layer.When = oneOf(d, "", "", "", `cluster.labels["tier"] == "edge"`, `bundle.version != "2.0.0"`)
		if with.apiRules && d.percent(60) {
			layer.When = fmt.Sprintf(oneOf(d, servedRules...), apiName(oneOf(d, with.apis()...)))
		}
	}
	for _, in := range q.installs {
		in.config = layers("own")
	}
	for _, r := range q.cluster.installed {
		r.configHash = oneOf(d, "", "", "stale")
	}
}
