//! One strategy on one case.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, anyhow};

use super::cases::OpenCase;
use super::checkers::Checkers;
use super::notes::{self, Notes};
use super::parts::{Compared, Produced, invocation};
use super::passes::in_passes;
use super::{Setup, refusal, verdict};
use crate::check::{Judgement, Task, data_in};
use crate::content::Content;
use crate::model::{CaseResult, Data, Excerpts, Failure, RunError, Size, Stop, Verdict};
use crate::process::{Ending, Exit, FOLDER_BYTES, Retries, Tried};
use crate::strategy::{Attempt, AttemptLimits, Built, Effects, RemoteRunner, Runner, malformed};

pub struct CaseJudge<'a> {
    pub setup: Setup<'a>,
    pub retries: &'a Retries,
    pub checkers: Result<Checkers<'a>, RunError>,
    pub notes: Notes,
}

/// These conditions may differ from one attempt to the next.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    /// The strategy's interactions are recorded in this folder.
    pub transcripts: Option<&'a Path>,
    /// The strategy is stopped only after this many times its time limit.
    pub time_factor: f64,
    pub stop: Stop<'a>,
}

impl<'a> Conditions<'a> {
    pub fn plain(stop: Stop<'a>) -> Self {
        Self { transcripts: None, time_factor: 1.0, stop }
    }
}

pub struct Judged {
    pub result: CaseResult,
    pub output: Option<Content>,
    pub exit: Option<Exit>,
    /// The case was decided in this pass, counted from 1.
    pub pass: usize,
    pub error: Option<RunError>,
    /// If set, the result stands without a note.
    pub is_plain: bool,
    /// The teacher is told this, with the strategy's name.
    pub remark: Option<String>,
}

pub struct Checked {
    pub judgement: Judgement,
    pub exit: Option<Exit>,
    pub retried: bool,
    pub pass: usize,
    pub output: Option<Content>,
    pub excerpts: Option<Excerpts>,
    pub note: Option<notes::Topic<'static>>,
    /// These figures are from all of standard error, if that was kept.
    pub data: Option<Data>,
}

/// The strategy has been run, and its output is still to be checked.
pub struct Unchecked {
    pub output: Content,
    pub effects: Effects,
    /// The run earned this whatever it printed.
    pub failure: Option<Failure>,
    pub exit: Exit,
    retried: bool,
}

impl Judged {
    pub fn of(result: CaseResult) -> Self {
        Self { result, output: None, exit: None, pass: 1, error: None, is_plain: true, remark: None }
    }

    pub fn failed(case: &Arc<str>, error: RunError) -> Self {
        Self { error: Some(error.clone()), ..Self::of(CaseResult::failed(case, error)) }
    }
}

impl From<Judgement> for Checked {
    fn from(judgement: Judgement) -> Self {
        Self {
            judgement,
            exit: None,
            retried: false,
            pass: 1,
            output: None,
            excerpts: None,
            note: None,
            data: None,
        }
    }
}

impl CaseJudge<'_> {
    pub fn judge(&self, runner: &Built<'_>, case: &OpenCase, conditions: Conditions<'_>) -> Judged {
        let checked = self.decide(runner, case, conditions).and_then(|checked| self.explained(checked));
        let checked = match checked {
            Ok(checked) => checked,
            Err(error) => return Judged::failed(&case.name, error),
        };
        let Checked { judgement, exit, retried, pass, output, excerpts, note, data } = checked;
        let has_failed_a_run = judgement.verdict.is_failure() && exit.is_some();
        let judgement = if has_failed_a_run {
            judgement.with_last_line(&invocation(case.task().spec))
        } else {
            judgement
        };
        let Judgement { verdict, score, value, remarks, message, remark, data: of_scorer, .. } = judgement;
        let mut data =
            data.unwrap_or_else(|| exit.as_ref().map(|exit| data_in(&exit.stderr)).unwrap_or_default());
        data.extend(of_scorer);
        let is_partial = exit.as_ref().is_some_and(|exit| exit.cpu_is_partial);
        for note in note.into_iter().chain(is_partial.then_some(notes::CPU_IS_PARTIAL)) {
            self.notes.add(note, &case.name);
        }
        let result = CaseResult {
            score,
            value: value
                .filter(|_| verdict == Verdict::Accepted && self.setup.problem.check.values.is_some()),
            data,
            checker: remarks,
            cpu: exit.as_ref().map(|exit| exit.cpu),
            wall: exit.as_ref().map(|exit| exit.wall),
            memory_kib: exit
                .as_ref()
                .and_then(|exit| exit.memory)
                .map(|bytes| (bytes / 1024).try_into().unwrap_or(u32::MAX)),
            retried,
            excerpts: excerpts.map(Box::new),
            ..CaseResult::unmeasured(&case.name, verdict, message)
        };
        let is_plain = note.is_none() && remark.is_none() && !is_partial;
        Judged { result, output, exit, pass, error: None, is_plain, remark }
    }

    /// Adds to a failure what the machine had to do with it.
    fn explained(&self, mut checked: Checked) -> Result<Checked, RunError> {
        let Judgement { verdict, message, remark, .. } = &mut checked.judgement;
        let Some(exit) = checked.exit.as_ref().filter(|_| verdict.is_failure()) else { return Ok(checked) };
        if exit.disk_was_low {
            let (temp, room) = (std::env::temp_dir(), Size(FOLDER_BYTES));
            return Err(anyhow!(
                "the program got {verdict}, but the disk that holds {} is full, or has less than the {room} that a program may use; free some space or set TMPDIR",
                temp.display()
            )
            .into());
        }
        if let Some(what) =
            self.setup.options.is_confined().then(|| refusal::describe(*verdict, exit)).flatten()
        {
            let remark = remark.insert(format!("the sandbox refused {what}"));
            *message = format!("{message}\n{remark}");
        }
        Ok(checked)
    }

    /// Takes the notes that follow from a result, whether it is new or cached.
    pub fn take_notes(&self, case: &OpenCase, result: &CaseResult) {
        let is_against_nothing = result.verdict == Verdict::WrongAnswer
            && !self.setup.problem.check.has_programs()
            && case.answer.as_ref().is_some_and(|answer| answer.len() == 0);
        let answer_bytes = case.answer.as_ref().map_or(0, Content::len);
        let is_too_long = self.setup.problem.limits.output.is_some_and(|most| answer_bytes > most)
            && !self.setup.problem.check.is_dialogue();
        let is_passed_for_nothing = result.verdict == Verdict::Accepted && self.forgives_all_of(case.task());
        for (is_so, note) in [
            (is_passed_for_nothing, notes::NOTHING_COMPARED),
            (is_too_long, notes::LONG_ANSWER),
            (case.was_cleaned && result.cpu.is_some(), notes::CLEANED),
            (is_against_nothing, notes::EMPTY_ANSWER),
        ] {
            if is_so {
                self.notes.add(note, &case.name);
            }
        }
    }

    fn decide(
        &self,
        runner: &Built<'_>,
        case: &OpenCase,
        conditions: Conditions<'_>,
    ) -> Result<Checked, RunError> {
        let Conditions { transcripts, stop, .. } = conditions;
        if stop() {
            return Err(RunError::Stopped);
        }
        // A built-in finds this out as it reads. A program would be blamed for it.
        if let Some(problem) =
            self.setup.problem.built_in.filter(|_| !matches!(runner, Ok(Runner::BuiltIn(..))))
            && let Some(cause) = case.parse_error.get_or_init(|| match case.input.bytes() {
                Ok(input) => problem.parse_error(&input),
                Err(error) => Some(error.to_string()),
            })
        {
            return Err(malformed(cause));
        }
        let runner = match self.ready(runner) {
            Ok(runner) => runner,
            Err(Failure { verdict, message }) => {
                return Ok(Judgement::failed(verdict, verdict::brief(&message)).into());
            }
        };
        if let Runner::Tested(tested) = runner {
            return Ok(tested.judgement(&case.name).into());
        }
        let interactor = self.interactor();
        let task = case.task();
        if task.expects_more() && (interactor.is_some() || self.setup.problem.check.passes > 1) {
            return Err(anyhow!(
                "an interactor or several passes cannot judge an .rc, .err or .after/; remove those"
            )
            .into());
        } else if (task.expects_more() || task.spec.line.is_some()) && runner.program().is_none() {
            return Err(
                anyhow!("only a program can answer a case that has a .run, .rc, .err or .after/").into()
            );
        }
        let once = |task: Task<'_>, pass: usize| {
            let Some(interactor) = interactor else { return self.run(runner, &case.name, task, conditions) };
            let pass = if pass > 1 { format!(".pass{pass}") } else { String::new() };
            let file =
                |folder: &Path| folder.join(format!("{}{pass}.interaction", case.name.replace("../", "__/")));
            self.interact(runner, interactor, task, transcripts.map(file).as_deref(), conditions)
        };
        match (self.setup.problem.check.passes, runner) {
            (1, _) => once(task, 1),
            (_, Runner::Outputs(_)) => {
                Err(anyhow!("ready outputs cannot answer a multi-pass problem").into())
            }
            (most, _) => in_passes(task, most, once),
        }
    }

    /// Fails if the strategy did not build, or if one of the programs that check it did not.
    pub fn ready<'c, 'r>(&self, runner: &'c Built<'r>) -> Result<&'c Runner<'r>, Failure> {
        self.checkers.as_ref().map_err(Clone::clone)?;
        let runner = runner.as_ref().map_err(Clone::clone)?;
        runner.remote().and_then(RemoteRunner::failure).map_or(Ok(runner), |error| Err(error.clone().into()))
    }

    fn run(
        &self,
        runner: &Runner<'_>,
        name: &Arc<str>,
        task: Task<'_>,
        conditions: Conditions<'_>,
    ) -> Result<Checked, RunError> {
        let stop = conditions.stop;
        let limits = runner.limits();
        let output_limit = limits.output_for(task.longest_answer());
        if let Runner::Outputs(outputs) = runner {
            return Ok(match outputs.open(name, output_limit) {
                Ok(mut output) => {
                    // An editor or a shell chose this file's encoding, and the problem's own programs read only one.
                    if self.setup.problem.check.has_programs() && !self.setup.problem.raw_input {
                        output.convert(Content::decoded).context("cannot read the output")?;
                    }
                    let judgement =
                        self.with_value(self.check(task, &output, stop)?, task, &output, None, stop)?;
                    let excerpts = self.excerpts_of_failure(task, &judgement, &output);
                    Checked { output: Some(output), excerpts, ..judgement.into() }
                }
                Err(Failure { verdict, message }) => Judgement::failed(verdict, message).into(),
            });
        }
        let Unchecked { output, effects, failure, exit, retried } =
            self.answer(runner, task, output_limit, conditions)?;
        let compared = || {
            let Compared { judgement, excerpts } = if task.has_parts_to_compare() {
                self.check_parts(task, Produced { exit: &exit, output: &output, effects: &effects }, stop)?
            } else {
                Compared { judgement: self.check(task, &output, stop)?, excerpts: None }
            };
            let judgement = self.with_value(judgement, task, &output, effects.errors.as_ref(), stop)?;
            let excerpts = match task.has_parts_to_compare() {
                true => excerpts,
                false => self.excerpts_of_failure(task, &judgement, &output),
            };
            Ok::<_, RunError>(Compared { judgement, excerpts })
        };
        let failed = |judgement| Compared { excerpts: self.excerpts(task, &output), judgement };
        let only_exit_code_is_wrong = || {
            let is_right = || {
                compared()
                    .is_ok_and(|it| it.judgement.verdict == Verdict::Accepted && it.judgement.next.is_none())
            };
            matches!(exit.ending, Ending::Exited(1..)) && output.len() > 0 && is_right()
        };
        let Compared { judgement, excerpts } = match failure {
            Some(Failure { verdict: verdict @ Verdict::RuntimeError, message })
                if only_exit_code_is_wrong() =>
            {
                let remark = Some(
                    "printed a right output, but got RE for its exit code (--ok-exit allows one)".to_owned(),
                );
                let message = format!("{message}\nthe output is right, but a program must exit with 0");
                failed(Judgement { remark, ..Judgement::failed(verdict, message) })
            }
            Some(Failure { verdict, message }) => failed(Judgement::failed(verdict, message)),
            None => compared()?,
        };
        let data = effects.errors.as_ref().and_then(|errors| Some(data_in(&errors.bytes().ok()?)));
        Ok(Checked { exit: Some(exit), retried, output: Some(output), excerpts, data, ..judgement.into() })
    }

    fn excerpts_of_failure(
        &self,
        task: Task<'_>,
        judgement: &Judgement,
        output: &Content,
    ) -> Option<Excerpts> {
        judgement.verdict.is_failure().then(|| self.excerpts(task, output))?
    }

    /// Returns the strategy's output, or what an interactor took down of it.
    pub fn solve(&self, runner: &Runner<'_>, task: Task<'_>, stop: Stop<'_>) -> Result<Content, Failure> {
        if let Some(interactor) = self.interactor() {
            let interaction = self.talk(runner, interactor, task, None, Conditions::plain(stop)).result?;
            let Judgement { verdict, score, message, .. } =
                verdict::of_interaction(&interaction, &runner.limits(), runner.out_of_memory())?;
            return if score > 0.0 {
                Ok(interaction.output.unwrap_or_default())
            } else {
                Err(verdict.because(message))
            };
        }
        let Unchecked { output, failure, .. } =
            self.answer(runner, task, runner.limits().output_for(0), Conditions::plain(stop))?;
        failure.map_or(Ok(output), Err)
    }

    pub fn answer(
        &self,
        runner: &Runner<'_>,
        task: Task<'_>,
        output_limit: u64,
        Conditions { time_factor, stop, .. }: Conditions<'_>,
    ) -> Result<Unchecked, RunError> {
        let limits = runner.limits();
        let attempt_limits = AttemptLimits { output: output_limit, time_factor, grace: Duration::ZERO };
        let Tried { result: attempt, retried } = self.retries.run(
            || if stop() { Err(RunError::Stopped) } else { runner.run(task, attempt_limits, stop) },
            |attempt| {
                attempt.as_ref().is_ok_and(|attempt| verdict::may_be_slowed_by_load(&attempt.exit, &limits))
            },
        );
        let Attempt { exit, output, effects } = attempt?;
        let unwritten =
            output.as_ref().err().map(|name| Verdict::WrongAnswer.because(format!("did not write {name}")));
        // An exit code that the case gives is one more part to compare.
        let is_compared = task.spec.exit_code.is_some() && matches!(exit.ending, Ending::Exited(_));
        let clean_exit = is_compared.then(|| Exit { ending: Ending::Exited(0), ..exit.clone() });
        let fault = verdict::fault(
            clean_exit.as_ref().unwrap_or(&exit),
            &limits,
            output_limit,
            runner.out_of_memory(),
        );
        let failure = fault.or(unwritten);
        Ok(Unchecked { output: output.unwrap_or_default(), effects, failure, exit, retried })
    }
}
