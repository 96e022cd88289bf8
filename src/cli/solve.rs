use std::io::Read;

use anyhow::{Context, bail, ensure};
use clap::Args;

use super::options::{RunningOptions, SettingsFile, StrategyOptions};
use super::{complain, exit_code_of, print};
use crate::config::Settings;
use crate::content::Content;
use crate::judge::{self, Workspace};
use crate::model::{MIB, Problem, Size, Verdict, readable};
use crate::process::{Exit, Unfinished};
use crate::program::Unready;
use crate::render;
use crate::strategy::{self, Kind, Strategy};
use crate::surveillance::{self, Surveillance};

const LARGEST_INPUT: u64 = 256 * MIB;

/// Answer one Surveillance board from standard input
#[derive(Args)]
#[command(after_help = "Example:\n  printf '2 3\\n0 0 6\\n3 0 0\\n' | docket solve --show")]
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

/// The text to print, or the verdict that the strategy earned instead.
type Answer = Result<String, (Verdict, String)>;

impl Solve {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let mut settings = self.settings.load(Default::default())?;
        self.running.apply(&mut settings);
        let strategy = self.strategy(&settings)?;
        let input = read_board(&settings)?;
        let answer = judge::thread_pool(1)?.install(|| self.answer(&strategy, &input, &settings));
        match answer {
            Ok(Ok(text)) => print(text).map(|()| 0),
            Ok(Err((verdict, message))) => {
                complain(&format!("{verdict}:"), &message);
                Ok(exit_code_of(verdict))
            }
            Err(Unfinished::Trouble(cause)) => bail!(cause),
            Err(Unfinished::Stopped) => bail!("stopped"),
        }
    }

    /// The settings choose only if they are about this problem, and choose one.
    fn strategy(&self, settings: &Settings) -> anyhow::Result<Strategy> {
        let is_ours = settings.problem.is_some_and(|problem| problem.name() == Surveillance.name());
        let mut chosen = if is_ours || !self.strategies.is_empty() {
            self.strategies.resolve(settings)?
        } else {
            Vec::new()
        };
        ensure!(chosen.len() == 1 || self.strategies.is_empty(), "`solve` takes one strategy");
        Ok(chosen
            .pop()
            .filter(|_| chosen.is_empty())
            .unwrap_or_else(|| Strategy::built_in(Surveillance.solvers()[0])))
    }

    fn answer(
        &self,
        strategy: &Strategy,
        input: &Content,
        settings: &Settings,
    ) -> Result<Answer, Unfinished> {
        let (stop, output_limit) = (&|| false, settings.limits.output_for(0));
        let unless_faulty = |exit: &Exit, limits, out_of_memory, text| {
            judge::fault(exit, limits, output_limit, out_of_memory).map_or(Ok(text), Err)
        };
        if self.show {
            let Kind::BuiltIn(solver) = &strategy.kind else {
                return Err(Unfinished::Trouble(
                    "--show needs a built-in strategy: a program gives only the number".to_owned(),
                ));
            };
            let input = input.bytes().context("cannot read the board")?;
            let (exit, drawing) = strategy::within_limits(&settings.limits, stop, |budget| {
                surveillance::draw(solver, &input, budget)
            })?;
            return Ok(unless_faulty(
                &exit,
                &settings.limits,
                &[],
                drawing.as_ref().map(render::board).unwrap_or_default(),
            ));
        }
        let workspace = Workspace::new(settings, None, std::slice::from_ref(strategy))?;
        let runner = match workspace.prepare(strategy, &workspace.builder(), stop) {
            Ok(runner) => runner,
            Err(Unready::Rejected(words)) => return Ok(Err((Verdict::CompileError, words))),
            Err(Unready::Absent(why)) => return Ok(Err((Verdict::Missing, why))),
            Err(Unready::Unfinished(unfinished)) => return Err(unfinished),
        };
        let finished = runner.run(input, output_limit, stop)?;
        let output = finished.output.unwrap_or_default();
        let output = output.bytes().context("cannot read the output")?;
        let text = render::lines(readable(&output).trim_end()).map(|line| line + "\n").collect();
        Ok(unless_faulty(&finished.exit, &runner.limits(), runner.out_of_memory(), text))
    }
}

fn read_board(settings: &Settings) -> anyhow::Result<Content> {
    let mut bytes = Vec::new();
    std::io::stdin().take(LARGEST_INPUT + 1).read_to_end(&mut bytes).context("cannot read standard input")?;
    ensure!(
        bytes.len() as u64 <= LARGEST_INPUT,
        "standard input is larger than {}, so it is no board",
        Size(LARGEST_INPUT)
    );
    let mut input = Content::Bytes(bytes);
    if !settings.raw_input {
        input.mend(Content::cleaned).context("cannot read standard input")?;
    }
    Ok(input)
}
