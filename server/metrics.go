package server

import (
	"strings"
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
)

// metrics are what calls add to. Each label's values are fixed by the API or by
// the server's options, never taken from a request, and the children that most
// calls need are looked up ahead.
type metrics struct {
	registry *prometheus.Registry

	methods               map[string]*methodMetrics // by full name
	resolve, solve, check solveMetrics
	batchItems            codeCounter
	outcomes              map[tenonv1.Outcome]prometheus.Counter
	blocked               *prometheus.CounterVec
	panics                prometheus.Counter
}

type methodMetrics struct {
	name     string
	requests codeCounter
	duration prometheus.Observer
}

type solveMetrics struct{ duration, variables, solverCalls prometheus.Observer }

// codeCounter counts by gRPC code.
type codeCounter struct {
	byCode *prometheus.CounterVec
	ok     prometheus.Counter
}

func newMetrics(state stateCollector) *metrics {
	m := &metrics{
		registry: prometheus.NewRegistry(),
		methods:  map[string]*methodMetrics{},
		outcomes: map[tenonv1.Outcome]prometheus.Counter{},
	}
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

	requests := counter("tenon_requests_total", "Calls that have ended.", "method", "code")
	duration := byMethod("tenon_request_duration_seconds", "Time that calls took, waiting included.", secondsBuckets)
	service := tenonv1.File_tenon_v1_service_proto.Services().ByName("ResolverService")
	for i := range service.Methods().Len() {
		name := string(service.Methods().Get(i).Name())
		m.methods["/"+string(service.FullName())+"/"+name] = &methodMetrics{
			name:     name,
			requests: newCodeCounter(requests.MustCurryWith(prometheus.Labels{"method": name})),
			duration: duration.WithLabelValues(name),
		}
	}

	solveTime := byMethod("tenon_solve_duration_seconds", "Time that solves ran, waiting left out.", secondsBuckets)
	variables := byMethod("tenon_solve_variables", "Variables encoded for the solver in each solve.", sizeBuckets)
	solverCalls := byMethod("tenon_solve_solver_calls", "Calls of the solver in each solve.", sizeBuckets)
	solvesOf := func(name string) solveMetrics {
		return solveMetrics{solveTime.WithLabelValues(name), variables.WithLabelValues(name), solverCalls.WithLabelValues(name)}
	}
	m.resolve, m.solve, m.check = solvesOf("Resolve"), solvesOf("Solve"), solvesOf("CheckCatalog")

	plans := counter("tenon_plans_total", "Plans that were returned, batch items included.", "outcome")
	for number, name := range tenonv1.Outcome_name {
		if number != 0 {
			m.outcomes[tenonv1.Outcome(number)] = plans.WithLabelValues(strings.ToLower(strings.TrimPrefix(name, "OUTCOME_")))
		}
	}
	m.blocked = counter("tenon_blocked_packages_total", "Packages that were blocked in a plan.", "reason")
	m.batchItems = newCodeCounter(counter("tenon_batch_items_total", "Items of batches that were answered.", "code"))
	m.panics = counter("tenon_panics_total", "Panics that calls recovered from.").WithLabelValues()
	return m
}

func newCodeCounter(byCode *prometheus.CounterVec) codeCounter {
	return codeCounter{byCode: byCode, ok: byCode.WithLabelValues(codes.OK.String())}
}

func (c codeCounter) count(code codes.Code) {
	if code == codes.OK {
		c.ok.Inc()
	} else {
		c.byCode.WithLabelValues(code.String()).Inc()
	}
}

func (s solveMetrics) observe(ran time.Duration, size progress.Size) {
	s.duration.Observe(ran.Seconds())
	if size == (progress.Size{}) { // it was refused early, or keeps no count
		return
	}
	s.variables.Observe(float64(size.Variables))
	s.solverCalls.Observe(float64(size.SolverCalls))
}

func (m *metrics) countPlan(plan *tenonv1.ResolveResponse) {
	if plans := m.outcomes[plan.GetOutcome()]; plans != nil {
		plans.Inc()
	}
	for _, p := range plan.GetPackages() {
		if p.GetState() == tenonv1.State_STATE_BLOCKED {
			m.blocked.WithLabelValues(p.GetReason()).Inc()
		}
	}
}
