package server

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tenon-resolver/tenon/server/internal/gate"
)

// stateCollector reads the server's state at each scrape.
type stateCollector struct {
	gate     *gate.Gate
	catalogs *catalogSet
	health   *healthService
}

// Describe names nothing, since the series depend on what has loaded.
func (stateCollector) Describe(chan<- *prometheus.Desc) {}

func (state stateCollector) Collect(out chan<- prometheus.Metric) {
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	var labels prometheus.Labels // of the samples that follow
	sample := func(kind prometheus.ValueType, name, help string, value float64) {
		desc := prometheus.NewDesc(name, help, nil, labels)
		metric, err := prometheus.NewConstMetric(desc, kind, value)
		if err != nil {
			metric = prometheus.NewInvalidMetric(desc, err)
		}
		out <- metric
	}
	g := state.gate.Stats()
	sample(gauge, "tenon_ready", "1 if every catalog is loaded and the server is not stopping.", oneIf(state.health.isReady()))
	sample(gauge, "tenon_solves_running", "Solve slots in use.", float64(g.Running))
	sample(counter, "tenon_solve_pauses_total", "Times that a solve gave up its slot, to go on later.", float64(g.Pauses))
	sample(counter, "tenon_solve_restarts_total", "Always 0: a solve pauses, and never starts again.", 0)
	sample(gauge, "tenon_request_memory_bytes", "Estimated memory of the requests in progress and their responses.", float64(g.Memory))
	for class := range gate.Class(gate.Classes) {
		labels = prometheus.Labels{"class": class.String()}
		sample(gauge, "tenon_solves_queued", "Solves that wait for a slot or for memory.", float64(g.Queued[class]))
		sample(counter, "tenon_solves_refused_total", "Solves that were refused because the server was busy.", float64(g.Refused[class]))
	}
	for _, c := range state.catalogs.report() {
		labels = prometheus.Labels{"catalog": c.name}
		sample(counter, "tenon_catalog_changes_total", "Loads that gave new content, the first included.", float64(c.changes))
		sample(counter, "tenon_catalog_reload_failures_total", "Loads that failed, at start too.", float64(c.failures))
		sample(gauge, "tenon_catalog_stale", "1 if the latest load failed.", oneIf(c.failure != ""))
		if c.catalog == nil {
			continue
		}
		sample(gauge, "tenon_catalog_age_seconds", "Time since the source last gave or confirmed the served copy.", time.Since(c.confirmed).Seconds())
		sample(gauge, "tenon_catalog_load_duration_seconds", "Time that the served copy took to load.", c.took.Seconds())
		labels = prometheus.Labels{"catalog": c.name, "digest": c.catalog.Digest()}
		sample(gauge, "tenon_catalog_info", "Always 1; its labels name the served copy.", 1)
	}
}

func oneIf(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
