package server

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/grpc/codes"

	"github.com/tenon-resolver/tenon/internal/progress"
	tenonv1 "github.com/tenon-resolver/tenon/proto/tenon/v1"
)

var (
	secondsBuckets = []float64{.000025, .00005, .0001, .00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30}
	sizeBuckets    = prometheus.ExponentialBuckets(1, 4, 11)
	outcomeLabels  = map[tenonv1.Outcome]string{
		tenonv1.Outcome_OUTCOME_COMPLETE: "complete", tenonv1.Outcome_OUTCOME_PARTIAL: "partial", tenonv1.Outcome_OUTCOME_BLOCKED: "blocked",
	}
)

// metrics are what calls add to. Each label's values are fixed by the API or by
// the server's options, never taken from a request.
type metrics struct {
	registry *prometheus.Registry
	methods  map[string]string // the short name of each full one

	requests, batchItems, plans, blocked        *prometheus.CounterVec
	duration, solveTime, variables, solverCalls *prometheus.HistogramVec
	panics                                      prometheus.Counter
}

func newMetrics(state stateCollector) *metrics {
	m := &metrics{registry: prometheus.NewRegistry(), methods: map[string]string{}}
	m.registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		state,
	)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(m.registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	byMethod := func(name, help string, buckets []float64) *prometheus.HistogramVec {
		return promauto.With(m.registry).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, []string{"method"})
	}

	m.requests = counter("tenon_requests_total", "Calls that have ended.", "method", "code")
	m.duration = byMethod("tenon_request_duration_seconds", "Time that calls took, waiting included.", secondsBuckets)
	m.solveTime = byMethod("tenon_solve_duration_seconds", "Time that solves ran, waiting left out.", secondsBuckets)
	m.variables = byMethod("tenon_solve_variables", "Variables encoded for the solver in each solve.", sizeBuckets)
	m.solverCalls = byMethod("tenon_solve_solver_calls", "Calls of the solver in each solve.", sizeBuckets)
	m.plans = counter("tenon_plans_total", "Plans that were returned, batch items included.", "outcome")
	m.blocked = counter("tenon_blocked_packages_total", "Packages that were blocked in a plan.", "reason")
	m.batchItems = counter("tenon_batch_items_total", "Items of batches that were answered.", "code")
	m.panics = counter("tenon_panics_total", "Panics that calls recovered from.").WithLabelValues()

	// The usual series start at zero, so that a rate sees their first event.
	service := tenonv1.File_tenon_v1_service_proto.Services().ByName("ResolverService")
	for i := range service.Methods().Len() {
		name := string(service.Methods().Get(i).Name())
		m.methods["/"+string(service.FullName())+"/"+name] = name
		m.requests.WithLabelValues(name, codes.OK.String())
		m.duration.WithLabelValues(name)
	}
	for _, name := range []string{"Resolve", "Solve", "PlanClusterUpgrade", "CheckCatalog"} {
		m.solveTime.WithLabelValues(name)
		m.variables.WithLabelValues(name)
		m.solverCalls.WithLabelValues(name)
	}
	for _, label := range outcomeLabels {
		m.plans.WithLabelValues(label)
	}
	m.batchItems.WithLabelValues(codes.OK.String())
	return m
}

func (m *metrics) observeSolve(method string, ran time.Duration, size progress.Size) {
	m.solveTime.WithLabelValues(method).Observe(ran.Seconds())
	if size == (progress.Size{}) { // it was refused early, or keeps no count
		return
	}
	m.variables.WithLabelValues(method).Observe(float64(size.Variables))
	m.solverCalls.WithLabelValues(method).Observe(float64(size.SolverCalls))
}

func (m *metrics) countPlan(plan *tenonv1.ResolveResponse) {
	if label, ok := outcomeLabels[plan.GetOutcome()]; ok {
		m.plans.WithLabelValues(label).Inc()
	}
	for _, p := range plan.GetPackages() {
		if p.GetState() == tenonv1.State_STATE_BLOCKED {
			m.blocked.WithLabelValues(p.GetReason()).Inc()
		}
	}
}
