//! Progress on standard error: bars on a terminal, and now and then a plain line elsewhere.
//! Each strategy has its own, unless there are so many that they share one.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};

use super::screen;
use super::style::{self, BAD, paint};
use crate::judge::Event;
use crate::model::{StrategyId, printable};
use crate::strategy::Strategy;

const MAX_BARS: usize = 8;
const NAME_WIDTH: usize = 24;
const PLAIN_INTERVAL: Duration = Duration::from_secs(10);

static BARS: LazyLock<MultiProgress> = LazyLock::new(|| MultiProgress::with_draw_target(screen::on_stderr()));

/// Prints a line on standard error at once, whether or not bars are shown.
pub fn print_above_bars(text: &str) {
    let _ = BARS.suspend(|| writeln!(io::stderr(), "{}", printable(text)));
}

pub struct Progress {
    runs: Vec<RunProgress>,
    bars: Option<MultiProgress>,
    /// This spinner is for work that has no known end.
    status: OnceLock<ProgressBar>,
    strategies: usize,
    built: AtomicUsize,
    bar_length: usize,
    has_colour: bool,
    started: Instant,
    /// The next plain line is due this long after the start.
    next_line: Mutex<Duration>,
}

struct RunProgress {
    name: String,
    judged: AtomicUsize,
    failed: AtomicUsize,
    first_failure: OnceLock<String>,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub fn new(strategies: &[Strategy], cases: usize) -> Self {
        let bars = BARS.clone();
        let has_bars = io::stderr().is_terminal() && !bars.is_hidden();
        let has_colour = anstream::AutoStream::choice(&io::stderr()) != anstream::ColorChoice::Never;
        let name = |strategy: &Strategy| style::name(&strategy.name, NAME_WIDTH);
        let (names, cases) = match strategies.len() {
            ..=MAX_BARS => (Vec::from_iter(strategies.iter().map(name)), cases),
            count => (vec![format!("All {count}")], cases * count),
        };
        let name_width = names.iter().map(|name| console::measure_text_width(name)).max().unwrap_or(0);
        let count_width = cases.to_string().len();
        let colours = if has_colour { ".cyan/dim" } else { "" };
        let template = format!(
            "{{prefix:{name_width}}} {{bar:20{colours}}} {{pos:>{count_width}}}/{{len}}  {{eta:>3}} left  {{wide_msg}}"
        );
        let bar_style =
            ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let run = |name: String| {
            let bar = has_bars.then(|| {
                let bar = ProgressBar::new(cases as u64).with_style(bar_style.clone().progress_chars("█▌░"));
                let bar = bars.add(bar.with_prefix(name.clone()).with_message("building"));
                bar.enable_steady_tick(Duration::from_millis(100));
                bar
            });
            RunProgress { name, judged: 0.into(), failed: 0.into(), first_failure: OnceLock::new(), bar }
        };
        Self {
            runs: names.into_iter().map(run).collect(),
            bars: has_bars.then_some(bars),
            status: OnceLock::new(),
            strategies: strategies.len(),
            built: 0.into(),
            bar_length: cases,
            has_colour,
            started: Instant::now(),
            next_line: PLAIN_INTERVAL.into(),
        }
    }

    /// Suits work that reports only through [`Self::set_status`].
    pub fn without_bars() -> Self {
        Self::new(&[], 0)
    }

    pub fn set_status(&self, text: String) {
        let Some(bars) = &self.bars else {
            return drop(self.is_line_due().then(|| writeln!(io::stderr(), "{text}")));
        };
        let spinner = || {
            let spinner = bars.add(ProgressBar::new_spinner());
            spinner.enable_steady_tick(Duration::from_millis(100));
            spinner
        };
        self.status.get_or_init(spinner).set_message(text);
    }

    pub fn observe(&self, event: Event<'_>) {
        match event {
            Event::Built { strategy: StrategyId(run) } if self.strategies <= MAX_BARS => {
                self.runs[run].bar.iter().for_each(ProgressBar::reset_eta);
                self.show_failures(&self.runs[run])
            }
            Event::Built { .. } => {
                let built = self.built.fetch_add(1, Relaxed) + 1;
                let all = &self.runs[0];
                let text = format!("{built} of {} built", self.strategies);
                match &all.bar {
                    Some(bar) if built == self.strategies => {
                        bar.reset_eta();
                        self.show_failures(all);
                    }
                    Some(bar) => bar.set_message(text),
                    None if self.is_line_due() => drop(writeln!(io::stderr(), "{}: {text}", all.name)),
                    None => {}
                }
            }
            Event::Judged { strategy: StrategyId(run), result } => {
                let run = self.runs.get(run).unwrap_or(&self.runs[0]);
                run.judged.fetch_add(1, Relaxed);
                if result.verdict.is_failure() {
                    run.first_failure.get_or_init(|| {
                        format!(", first {} on {}", result.verdict, style::name(&result.name, NAME_WIDTH))
                    });
                    run.failed.fetch_add(1, Relaxed);
                    self.show_failures(run);
                }
                match &run.bar {
                    Some(bar) => bar.inc(1),
                    None if self.is_line_due() => self.print_lines(),
                    None => {}
                }
            }
        }
    }

    fn show_failures(&self, run: &RunProgress) {
        let Some(bar) = &run.bar else { return };
        let failed = run.failed.load(Relaxed);
        let first = run.first_failure.get().filter(|_| self.strategies <= MAX_BARS);
        let text = format!("{failed} failed{}", first.map_or("", String::as_str));
        bar.set_message(if failed > 0 && self.has_colour { paint(BAD, text) } else { text });
    }

    /// Each wait is longer than the last, so that a long run leaves a short log.
    fn is_line_due(&self) -> bool {
        let elapsed = self.started.elapsed();
        let next_line = (elapsed >= PLAIN_INTERVAL).then(|| self.next_line.try_lock().ok()).flatten();
        let due = next_line.filter(|due| elapsed >= **due);
        due.map(|mut due| *due = elapsed + PLAIN_INTERVAL.max(elapsed / 2)).is_some()
    }

    fn print_lines(&self) {
        for RunProgress { name, judged, failed, .. } in &self.runs {
            let [judged, failed] = [judged, failed].map(|count| count.load(Relaxed));
            let _ = writeln!(io::stderr(), "{name}: {judged} of {} judged, {failed} failed", self.bar_length);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        let bars = self.runs.iter().filter_map(|run| run.bar.as_ref());
        for bar in bars.chain(self.status.get()) {
            bar.finish_and_clear();
            BARS.remove(bar);
        }
    }
}
