//! One strategy on one case.

use std::path::Path;

use anyhow::Context;

use super::cases::OpenCase;
use super::notes::{self, Notes};
use super::panel::Panel;
use super::verdict;
use crate::check::{self, Interaction, Judgement, Jury};
use crate::config::Settings;
use crate::content::Content;
use crate::model::{CaseResult, Stop, Verdict};
use crate::process::{Exit, Finished, Retries, Unfinished};
use crate::program::Unready;
use crate::strategy::{Attempt, Runner, malformed};

pub struct CaseJudge<'a> {
    pub settings: &'a Settings,
    pub retries: &'a Retries,
    pub panel: Result<Panel<'a>, Unfinished>,
    pub notes: Notes,
}

pub struct Judged {
    pub result: CaseResult,
    pub output: Option<Content>,
    /// Whether the result stands without a note.
    pub is_plain: bool,
}

struct Decided {
    judgement: Judgement,
    exit: Option<Exit>,
    retried: bool,
    output: Option<Content>,
    note: Option<&'static str>,
}

/// A run, before its output is checked.
struct Answered {
    output: Content,
    /// What it earned whatever it printed.
    failure: Option<(Verdict, String)>,
    exit: Exit,
    retried: bool,
}

impl From<Judgement> for Decided {
    fn from(judgement: Judgement) -> Self {
        Self { judgement, exit: None, retried: false, output: None, note: None }
    }
}

impl CaseJudge<'_> {
    /// `transcripts` is the folder for this strategy's.
    pub fn judge(
        &self,
        runner: &Result<Runner<'_>, Unready>,
        case: &OpenCase,
        transcripts: Option<&Path>,
        stop: Stop<'_>,
    ) -> Judged {
        let Decided { judgement: Judgement { verdict, score, message }, exit, retried, output, note } =
            match self.decide(runner, case, transcripts, stop) {
                Ok(decided) => decided,
                Err(unfinished) => {
                    return Judged {
                        result: verdict::unfinished(&case.name, &unfinished),
                        output: None,
                        is_plain: true,
                    };
                }
            };
        let is_partial = exit.as_ref().is_some_and(|exit| exit.cpu_is_partial);
        for note in note.into_iter().chain(is_partial.then_some(notes::CPU_IS_PARTIAL)) {
            self.notes.add(note, &case.name);
        }
        let sides = case.answer.as_ref().zip(output.as_ref()).filter(|_| verdict.is_failure());
        let excerpts =
            sides.map(|(answer, output)| self.settings.check.rule.excerpts(&case.input, answer, output));
        let result = CaseResult {
            score,
            cpu: exit.as_ref().map(|exit| exit.cpu),
            wall: exit.as_ref().map(|exit| exit.wall),
            memory_kib: exit.and_then(|exit| exit.memory).map(|bytes| bytes / 1024),
            retried,
            excerpts: excerpts.and_then(Result::ok).map(Box::new),
            ..CaseResult::unmeasured(&case.name, verdict, message)
        };
        Judged { result, output, is_plain: note.is_none() && !is_partial }
    }

    /// The notes that follow from a result, whether it is new or remembered.
    pub fn take_notes(&self, case: &OpenCase, result: &CaseResult) {
        let was_refused =
            result.verdict == Verdict::RuntimeError && result.message.contains("Permission denied");
        let is_against_nothing = result.verdict == Verdict::WrongAnswer
            && self.settings.check.jury().next().is_none()
            && case.answer.as_ref().is_some_and(|answer| answer.len() == 0);
        for (is_so, note) in [
            (case.was_cleaned && result.cpu.is_some(), notes::CLEANED),
            (was_refused && self.settings.is_confined(), notes::REFUSED),
            (is_against_nothing, notes::EMPTY_ANSWER),
        ] {
            if is_so {
                self.notes.add(note, &case.name);
            }
        }
    }

    fn decide(
        &self,
        runner: &Result<Runner<'_>, Unready>,
        case: &OpenCase,
        transcripts: Option<&Path>,
        stop: Stop<'_>,
    ) -> Result<Decided, Unfinished> {
        if stop() {
            return Err(Unfinished::Stopped);
        }
        // A built-in finds this out as it reads. A program would be blamed for it.
        if let Some(problem) =
            self.settings.problem_of_cases.filter(|_| !matches!(runner, Ok(Runner::BuiltIn(..))))
            && let Some(cause) = case.malformation.get_or_init(|| match case.input.bytes() {
                Ok(input) => problem.malformation(&input),
                Err(error) => Some(error.to_string()),
            })
        {
            return Err(malformed(cause));
        }
        let (Panel { checker, interactor }, runner) = match self.prepared(runner) {
            Ok(prepared) => prepared,
            Err((verdict, words)) => return Ok(Judgement::failed(verdict, verdict::brief(words)).into()),
        };
        let Some(interactor) = interactor else { return self.run(runner, checker.as_ref(), case, stop) };
        let transcript =
            transcripts.map(|folder| folder.join(format!("{}.interaction", case.name.replace("../", "__/"))));
        self.interact(runner, interactor, checker.as_ref(), case, transcript.as_deref(), stop)
    }

    /// The programs that a case needs, or the verdict and the words of the first that could not be prepared.
    pub fn prepared<'c, 'r>(
        &'c self,
        runner: &'c Result<Runner<'r>, Unready>,
    ) -> Result<(&'c Panel<'c>, &'c Runner<'r>), (Verdict, &'c str)> {
        Ok((
            self.panel.as_ref().map_err(verdict::of_unfinished)?,
            runner.as_ref().map_err(verdict::of_unready)?,
        ))
    }

    fn run(
        &self,
        runner: &Runner<'_>,
        checker: Option<&Jury<'_>>,
        case: &OpenCase,
        stop: Stop<'_>,
    ) -> Result<Decided, Unfinished> {
        let limits = runner.limits();
        let output_limit = limits.output_for(case.answer.as_ref().map_or(0, Content::len));
        if let Runner::Outputs(outputs) = runner {
            return Ok(match outputs.open(&case.name, output_limit) {
                Ok(output) => {
                    let judgement = self.check(checker, case, &output, stop)?;
                    Decided { output: Some(output), ..judgement.into() }
                }
                Err((verdict, message)) => Judgement::failed(verdict, message).into(),
            });
        }
        let Answered { output, failure, exit, retried } =
            self.answer(runner, &case.input, output_limit, stop)?;
        let judgement = match failure {
            Some((verdict, message)) => Judgement::failed(verdict, message),
            None => self.check(checker, case, &output, stop)?,
        };
        Ok(Decided { judgement, exit: Some(exit), retried, output: Some(output), note: None })
    }

    pub fn solve(
        &self,
        runner: &Runner<'_>,
        input: &Content,
        stop: Stop<'_>,
    ) -> Result<Content, (Verdict, String)> {
        match self.answer(runner, input, runner.limits().output_for(0), stop) {
            Ok(Answered { output, failure, .. }) => failure.map_or(Ok(output), Err),
            Err(unfinished) => {
                let (verdict, cause) = verdict::of_unfinished(&unfinished);
                Err((verdict, cause.to_owned()))
            }
        }
    }

    fn answer(
        &self,
        runner: &Runner<'_>,
        input: &Content,
        output_limit: u64,
        stop: Stop<'_>,
    ) -> Result<Answered, Unfinished> {
        let limits = runner.limits();
        let (attempt, retried) = self.retries.run(
            || if stop() { Err(Unfinished::Stopped) } else { runner.run(input, output_limit, stop) },
            |attempt| attempt.as_ref().is_ok_and(|attempt| verdict::is_doubtful(&attempt.exit, &limits)),
        );
        let Attempt { exit, output } = attempt?;
        let unwritten =
            output.as_ref().err().map(|name| (Verdict::WrongAnswer, format!("did not write {name}")));
        let failure = verdict::fault(&exit, &limits, output_limit, runner.out_of_memory()).or(unwritten);
        Ok(Answered { output: output.unwrap_or_default(), failure, exit, retried })
    }

    fn interact(
        &self,
        runner: &Runner<'_>,
        interactor: &Jury<'_>,
        checker: Option<&Jury<'_>>,
        case: &OpenCase,
        transcript: Option<&Path>,
        stop: Stop<'_>,
    ) -> Result<Decided, Unfinished> {
        let limits = runner.limits();
        let exhibits = case.exhibits();
        let (interaction, retried) = self.retries.run(
            || {
                check::interact(
                    interactor,
                    exhibits,
                    |input, output, stop| runner.talk(input, output, stop),
                    transcript,
                    stop,
                )
            },
            |interaction| {
                interaction
                    .as_ref()
                    .is_ok_and(|interaction| verdict::is_doubtful_interaction(interaction, &limits))
            },
        );
        let interaction = interaction?;
        let mut judgement = verdict::of_interaction(&interaction, &limits, runner.out_of_memory())?;
        let Interaction { solver, output, .. } = interaction;
        // A testlib interactor may only take the solver's results down, and leave the verdict to the checker.
        let output = output.unwrap_or_default();
        let mut note = None;
        let has_answer = case.answer.as_ref().is_some_and(|answer| answer.len() > 0);
        if judgement.score > 0.0 && (checker.is_some() || (has_answer && output.len() > 0)) {
            let checked = self.check(checker, case, &output, stop)?;
            if checked.score < judgement.score {
                judgement = Judgement {
                    message: format!("in the interactor's output file: {}", checked.message),
                    ..checked
                };
            }
        } else if judgement.score > 0.0 && output.len() > 0 {
            note = Some(notes::UNCHECKED);
        }
        Ok(Decided { judgement, exit: solver, retried, output: None, note })
    }

    pub fn check(
        &self,
        checker: Option<&Jury<'_>>,
        case: &OpenCase,
        output: &Content,
        stop: Stop<'_>,
    ) -> Result<Judgement, Unfinished> {
        let (input, answer) = case.exhibits();
        let Some(checker) = checker else {
            let answer = answer.context("there is no answer to compare with")?;
            let difference = self.settings.check.rule.difference(answer, output);
            let difference = difference.context("cannot compare the output with the answer")?;
            return Ok(Judgement::scored(
                if difference.is_none() { 1.0 } else { 0.0 },
                difference.unwrap_or_default(),
            ));
        };
        let was_starved = |finished: &Result<Finished, _>| {
            finished.as_ref().is_ok_and(|finished| finished.exit.was_starved())
        };
        let (finished, _) = self.retries.run(|| checker.check(input, answer, output, stop), was_starved);
        checker.judgement(&finished?, false)
    }
}
