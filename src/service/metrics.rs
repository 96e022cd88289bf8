//! Prometheus metrics. None of them names a person.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use crate::model::Verdict;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Metrics {
    registry: Registry,
    pub accepted: Counter,
    results: Family<Labels<1>, Counter>,
    requests: Family<Labels<2>, Counter>,
    request_seconds: Histogram,
    verdict_seconds: Histogram,
    queued: Gauge,
    running: Gauge,
    /// Only the dispatcher sets `nats_connected` and `idle_jobs`.
    pub nats_connected: Gauge,
    pub idle_jobs: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("docket");
        macro_rules! metric {
            ($name:literal, $help:literal, $metric:expr) => {{
                let metric = $metric;
                registry.register($name, $help, metric.clone());
                metric
            }};
        }
        let seconds = |least| Histogram::new(exponential_buckets(least, 2.0, 14));
        let waits = seconds(0.05);
        Self {
            accepted: metric!("submissions", "Submissions accepted", Counter::default()),
            results: metric!("results", "Results stored, by verdict", Family::default()),
            requests: metric!("requests", "HTTP requests, by route and status", Family::default()),
            request_seconds: metric!("request_seconds", "Time to answer a request", seconds(0.001)),
            verdict_seconds: metric!("verdict_seconds", "Time from joining the queue to the result", waits),
            queued: metric!("queued", "Submissions that wait to be judged", Gauge::default()),
            running: metric!("running", "Submissions that are being judged", Gauge::default()),
            nats_connected: metric!("nats_connected", "1 while the NATS queue can be used", Gauge::default()),
            idle_jobs: metric!("idle_jobs", "Workers' jobs that wait for a submission", Gauge::default()),
            registry,
        }
    }

    pub fn count_result(&self, verdict: Verdict, wait: Duration) {
        self.results.get_or_create(&[("verdict", verdict.to_string())]).inc();
        self.verdict_seconds.observe(wait.as_secs_f64());
    }

    pub fn count_request(&self, route: &str, status: u16, time: Duration) {
        self.requests.get_or_create(&[("route", route.to_owned()), ("status", status.to_string())]).inc();
        self.request_seconds.observe(time.as_secs_f64());
    }

    pub fn text(&self, queued: u32, running: u32) -> anyhow::Result<String> {
        self.queued.set(queued.into());
        self.running.set(running.into());
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)?;
        Ok(text)
    }
}
