package proxy

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// No label takes a value that a client made up, so the metrics cannot grow without bound.
type metrics struct {
	handler http.Handler

	requests, tokens         *prometheus.CounterVec
	changed, wouldChange     *prometheus.CounterVec
	calls, restated, refused prometheus.Counter
	inFlight                 prometheus.Gauge
	duration, firstText      prometheus.Histogram
}

func newMetrics(remedy string) *metrics {
	const prefix = "astray_proxy_"
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	count := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: prefix + name, Help: help}
	}
	seconds := func(name, help string) prometheus.Histogram {
		buckets := prometheus.ExponentialBuckets(0.01, 2, 16)
		return with.NewHistogram(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets})
	}
	byRemedy := func(name, help string) *prometheus.CounterVec {
		counters := with.NewCounterVec(count(name, help), []string{"remedy"})
		counters.WithLabelValues(remedy) // so that a rate can be taken from the start
		return counters
	}
	m := &metrics{
		changed:     byRemedy("changed_total", "Completions whose request the remedy changed."),
		wouldChange: byRemedy("shadow_changed_total", "Completions whose request the remedy would have changed."),

		handler:   promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
		requests:  with.NewCounterVec(count("requests_total", "Completions, by their final status."), []string{"code"}),
		tokens:    with.NewCounterVec(count("tokens_total", "Tokens reported, the remedy's too."), []string{"kind"}),
		calls:     with.NewCounter(count("model_calls_total", "Calls that the model served, the remedy's included.")),
		restated:  with.NewCounter(count("restated_total", "Completions whose request the remedy restated.")),
		refused:   with.NewCounter(count("refused_total", "Requests refused for their key, host or origin.")),
		inFlight:  with.NewGauge(prometheus.GaugeOpts(count("requests_in_flight", "Completions under way."))),
		duration:  seconds("request_duration_seconds", "Time from a request to the end of its response."),
		firstText: seconds("first_token_seconds", "Time from a request to the first chunk of its stream."),
	}
	m.requests.WithLabelValues("200") // so that a rate can be taken from the start
	return m
}

func (m *metrics) record(x *exchange) {
	usage := x.reply.Usage
	m.requests.WithLabelValues(strconv.Itoa(x.status())).Inc()
	m.tokens.WithLabelValues("input").Add(float64(max(usage.InputTokens, 0)))
	m.tokens.WithLabelValues("output").Add(float64(max(usage.OutputTokens, 0)))
	m.calls.Add(float64(usage.Calls))
	m.duration.Observe(time.Since(x.began).Seconds())
	if x.out.Streaming() {
		m.firstText.Observe(x.out.Opened.Sub(x.began).Seconds())
	}
	if x.revision.changed && x.shadow {
		m.wouldChange.WithLabelValues(x.remedy).Inc()
	} else if x.revision.changed {
		m.changed.WithLabelValues(x.remedy).Inc()
	}
	if x.reply.Restated != "" {
		m.restated.Inc()
	}
}
