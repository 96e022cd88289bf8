use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use clap::Args;

use super::interrupt::Interrupt;
use super::options::{InputOptions, JudgingOptions, inputs_count, references, with_time_limit};
use super::print;
use crate::generate::{GenerateOptions, Written, generate};
use crate::judge::Setup;
use crate::model::{BuiltInProblem, Note, printable};
use crate::options::RunOptions;
use crate::problem::{NamedProblem, Problem};
use crate::render::{self, Progress};
use crate::suite::Suite;
use crate::surveillance::{Shape, Span, Surveillance};
use crate::trial::ensure_writable;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  docket gen --generator gen.py -s right.cpp --validator valid.cpp --count 20 --out tests/random\n  \
    docket gen --problem surveillance --size 8 --cameras 6..8 --count 20 --out cases/large"
)]
pub struct Generate {
    /// How many cases to write; no two have the same input
    #[arg(long, value_name = "N", value_parser = inputs_count())]
    count: u64,
    /// The folder to write them in, as seed-N.in and seed-N.out
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace cases of the same names
    #[arg(long, alias = "force")]
    overwrite: bool,
    /// The strategy that gives the answers [default: all in the settings that should pass, which must agree; or the built-in problem's]
    #[arg(short, long, alias = "against", value_name = "STRATEGY")]
    strategy: Option<PathBuf>,
    /// A problem package, for its limits, validators and accepted submissions
    #[arg(long, value_name = "CASES")]
    cases: Option<PathBuf>,
    /// Use a built-in problem's strategy, generator and validator: surveillance
    #[arg(long, value_name = "NAME")]
    problem: Option<NamedProblem>,
    #[command(flatten)]
    inputs: InputOptions,
    #[command(flatten)]
    board: BoardOptions,
    #[command(flatten)]
    judging: JudgingOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Surveillance boards (each a number, or a range such as 2..5)")]
struct BoardOptions {
    /// Both the rows and the columns
    #[arg(long, value_name = "N")]
    size: Option<Span>,
    /// [default: 1..8]
    #[arg(long, value_name = "N")]
    rows: Option<Span>,
    /// [default: 1..8]
    #[arg(long, value_name = "N")]
    columns: Option<Span>,
    /// [default: 0..8]
    #[arg(long, value_name = "N")]
    cameras: Option<Span>,
    /// [default: up to a fifth of the cells]
    #[arg(long, value_name = "N")]
    walls: Option<Span>,
}

impl Generate {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let interrupt = Interrupt::catch()?;
        let stop = || interrupt.is_received();
        let settings = self.inputs.settings(&self.judging, &self.cases, self.problem)?;
        let references = references(&settings, self.strategy.as_deref())?;
        let shape = self.board.shape(&settings.problem)?;
        ensure_writable(&self.out)?;

        let options = &RunOptions { validates_inputs: true, transcript: None, ..settings.run_options() };
        let problem = &with_time_limit(&settings.problem, options, &stop)?;
        let maker = shape.map(|shape| move |seed| shape.board(seed));
        let maker = maker.as_ref().map(|maker| maker as _);
        let first_seed = self.inputs.seed;
        let request = GenerateOptions {
            folder: &self.out,
            first_seed,
            count: self.count,
            overwrite: self.overwrite,
            maker,
        };
        let progress = Progress::without_bars();
        let setup = Setup { problem, options, suite: &Suite::default() };
        let written = generate(&references, setup, &request, &|text| progress.set_status(text), &stop);
        drop(progress);
        if let Some(code) = interrupt.exit_code().filter(|_| written.is_err()) {
            return print("Interrupted: nothing was written\n").map(|()| code);
        }
        let Written { last_seed, mut notes } = written?;
        if shape.is_some_and(|shape| !shape.is_within_the_contests_limits()) {
            notes.push(Note::info("these boards may pass the contest's limits"));
        }
        let cases = render::count(self.count as usize, "case");
        let seeds = format!("from seeds {first_seed} to {last_seed}");
        let reference = &references[0].name;
        let done = format!("Wrote {cases} in {}, {seeds}, with answers by {reference}", self.out.display());
        print(format_args!("{}{}\n", render::notes(&notes), printable(&done))).map(|()| 0)
    }
}

impl BoardOptions {
    fn shape(&self, problem: &Problem) -> anyhow::Result<Option<Shape>> {
        let spans = [self.rows.or(self.size), self.columns.or(self.size), self.cameras, self.walls];
        if spans.iter().all(Option::is_none) {
            return Ok(None);
        }
        let is_surveillance = problem.built_in.is_some_and(|problem| problem.name() == Surveillance.name());
        ensure!(
            is_surveillance && problem.inputs.generator.is_none(),
            "a board's options are for --problem surveillance; give a generator its own with --generator-args"
        );
        Shape::new(spans).map(Some).map_err(|cause| anyhow!(cause))
    }
}
