use std::io::Read;

use anyhow::{Context, anyhow, bail, ensure};
use clap::Args;

use super::options::{RunningOptions, SettingsFile, StrategyOptions};
use super::{FAILED, print, print_labelled};
use crate::config::Settings;
use crate::content::Content;
use crate::judge::{self, Engine, Setup, Workspace};
use crate::model::{BuiltInProblem, Failure, MIB, Size, readable};
use crate::options::RunOptions;
use crate::problem::{Check, Problem};
use crate::render;
use crate::strategy::{self, Kind, Strategy};
use crate::suite::Suite;
use crate::surveillance::{self, Surveillance};

const MAX_INPUT: Size = Size(256 * MIB);

#[derive(Args)]
#[command(after_help = "Example:\n  docket solve --show < board.in")]
pub struct Solve {
    /// Draw the board with each camera's best turn, what is seen and the blind spots
    #[arg(long)]
    show: bool,
    #[command(flatten)]
    settings: SettingsFile,
    #[command(flatten)]
    strategies: StrategyOptions,
    #[command(flatten)]
    running: RunningOptions,
}

/// An answer is the text to print, or the strategy's failure.
type Answer = Result<String, Failure>;

impl Solve {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let settings = self.settings.load(&self.running.added_to(Default::default()))?;
        let strategy = self.strategy(&settings)?;
        let options = &RunOptions { jobs: 1, ..settings.run_options() };
        // Nothing is checked, so a checker need not be built.
        let check = Check { checkers: Vec::new(), interactor: None, ..settings.problem.check };
        let problem = &Problem { check, ..settings.problem };
        let input = read_board(problem)?;
        let setup = Setup { problem, options, suite: &Suite::default() };
        let answer = judge::thread_pool(1)?.install(|| self.answer(&strategy, &input, setup));
        match answer? {
            Ok(text) => print(text).map(|()| 0),
            Err(Failure { verdict, message }) if !verdict.is_conclusive() => bail!(message),
            Err(Failure { verdict, message }) => {
                print_labelled(&format!("{verdict}:"), &message);
                Ok(FAILED)
            }
        }
    }

    /// Chooses the strategy. The settings count only if they are for Surveillance and name exactly one.
    fn strategy(&self, settings: &Settings) -> anyhow::Result<Strategy> {
        let is_surveillance =
            settings.strategies.problem.is_some_and(|problem| problem.name() == Surveillance.name());
        let mut chosen = if is_surveillance || !self.strategies.is_empty() {
            self.strategies.resolve(settings)?.strategies
        } else {
            Vec::new()
        };
        ensure!(chosen.len() == 1 || self.strategies.is_empty(), "`solve` takes one strategy");
        Ok(if chosen.len() == 1 { chosen.remove(0) } else { Strategy::built_in(Surveillance.solvers()[0]) })
    }

    fn answer(&self, strategy: &Strategy, input: &Content, setup: Setup<'_>) -> anyhow::Result<Answer> {
        let stop = &|| false;
        if self.show {
            let Kind::BuiltIn(solver) = &strategy.kind else {
                bail!("--show needs a built-in strategy: a program gives only the number");
            };
            let input = input.bytes().context("cannot read the board")?;
            let drawn = strategy::within_limits(&setup.problem.limits(), stop, |budget| {
                surveillance::draw(solver, &input, budget)
            });
            let strategy::Timed { exit, value: drawing } =
                drawn.map_err(|error| anyhow!(Failure::from(error).message))?;
            let fault = judge::fault(&exit, &setup.problem.limits(), 0, &[]);
            return Ok(fault.map_or(Ok(drawing.as_ref().map(render::board).unwrap_or_default()), Err));
        }
        let workspace = Workspace::new(setup, std::slice::from_ref(strategy))?;
        let engine = Engine::build(&workspace, stop)?;
        let board = input.bytes().map(|bytes| Content::Bytes(bytes.into()));
        let case = board.and_then(|board| engine.cases.of_input("board".into(), board));
        let case = case.context("cannot read the board")?;
        let output = match engine.solve(&engine.runners[0], &case, stop) {
            Ok(output) => output,
            Err(failure) => return Ok(Err(failure)),
        };
        let output = output.bytes().context("cannot read the output")?;
        Ok(Ok(render::lines(readable(&output).trim_end()).map(|line| line + "\n").collect()))
    }
}

fn read_board(problem: &Problem) -> anyhow::Result<Content> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_INPUT.0 + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    let length = bytes.len() as u64;
    ensure!(length <= MAX_INPUT.0, "standard input is larger than {MAX_INPUT}, so it is no board");
    let mut input = Content::Bytes(bytes);
    if !problem.raw_input {
        input.convert(Content::cleaned).context("cannot read standard input")?;
    }
    Ok(input)
}
