//! One strategy on one case.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow};

use super::notes::{self, Notes};
use super::panel::Panel;
use super::verdict;
use crate::check::{self, Exhibit, Interaction, Judgement, Jury, Mode};
use crate::config::Settings;
use crate::content::Content;
use crate::model::{Case, CaseFile, CaseResult, Stop, Verdict};
use crate::process::{Exit, Finished, Retries, Unfinished};
use crate::program::Unready;
use crate::strategy::{Attempt, Runner, malformed};
use crate::suite::Suite;

pub struct CaseJudge<'a> {
    pub settings: &'a Settings,
    pub suite: &'a Suite,
    pub retries: &'a Retries,
    pub panel: Result<Panel<'a>, Unfinished>,
    pub notes: Notes,
}

/// A case, open.
struct Files<'a> {
    name: &'a Arc<str>,
    input: Content,
    /// Where the input is on the disk, if it is there as it is here.
    input_path: Option<PathBuf>,
    answer: Option<Content>,
}

impl Files<'_> {
    fn exhibits(&self) -> (Exhibit<'_>, Option<&Content>) {
        (Exhibit { content: &self.input, path: self.input_path.as_deref() }, self.answer.as_ref())
    }
}

struct Decided {
    judgement: Judgement,
    exit: Option<Exit>,
    retried: bool,
}

impl CaseJudge<'_> {
    /// `transcripts` is the folder for this strategy's.
    pub fn judge(
        &self,
        runner: &Result<Runner<'_>, Unready>,
        case: &Case,
        transcripts: Option<&Path>,
        stop: Stop<'_>,
    ) -> CaseResult {
        let decided = self.decide(runner, case, transcripts, stop);
        if let Ok(Decided { judgement, exit: Some(exit), .. }) = &decided {
            let was_refused =
                judgement.verdict == Verdict::RuntimeError && judgement.message.contains("Permission denied");
            for (is_so, note) in [
                (exit.cpu_is_partial, notes::CPU_IS_PARTIAL),
                (was_refused && self.settings.sandbox, notes::REFUSED),
            ] {
                if is_so {
                    self.notes.add(note, &case.name);
                }
            }
        }
        match decided {
            Ok(Decided { judgement: Judgement { verdict, score, message }, exit, retried }) => CaseResult {
                name: case.name.clone(),
                verdict,
                score,
                cpu: exit.as_ref().map(|exit| exit.cpu),
                wall: exit.as_ref().map(|exit| exit.wall),
                memory_kib: exit.and_then(|exit| exit.memory).map(|bytes| bytes / 1024),
                message,
                retried,
            },
            Err(Unfinished::Stopped) => skipped(case),
            Err(Unfinished::Trouble(cause)) => CaseResult::unmeasured(&case.name, Verdict::JudgeError, cause),
        }
    }

    fn decide(
        &self,
        runner: &Result<Runner<'_>, Unready>,
        case: &Case,
        transcripts: Option<&Path>,
        stop: Stop<'_>,
    ) -> Result<Decided, Unfinished> {
        if stop() {
            return Err(Unfinished::Stopped);
        }
        let files = self.open(case)?;
        // A built-in finds this out as it reads. A program would be blamed for it.
        if let Some(problem) =
            self.settings.problem_of_cases.filter(|_| !matches!(runner, Ok(Runner::BuiltIn(..))))
            && let Some(cause) = problem.malformation(&files.input.bytes().context("cannot read the input")?)
        {
            return Err(malformed(&cause));
        }
        let (Panel { checker, interactor }, runner) = match self.prepared(runner) {
            Ok(prepared) => prepared,
            Err((verdict, words)) => {
                let judgement = Judgement::failed(verdict, verdict::brief(words));
                return Ok(Decided { judgement, exit: None, retried: false });
            }
        };
        let Some(interactor) = interactor else { return self.run(runner, checker.as_ref(), &files, stop) };
        let transcript =
            transcripts.map(|folder| folder.join(format!("{}.interaction", case.name.replace("../", "__/"))));
        self.interact(runner, interactor, checker.as_ref(), &files, transcript.as_deref(), stop)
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
        files: &Files<'_>,
        stop: Stop<'_>,
    ) -> Result<Decided, Unfinished> {
        let limits = runner.limits();
        let output_limit = limits.output_for(files.answer.as_ref().map_or(0, Content::len));
        let (attempt, retried) = self.retries.run(
            || {
                if stop() { Err(Unfinished::Stopped) } else { runner.run(&files.input, output_limit, stop) }
            },
            |attempt| attempt.as_ref().is_ok_and(|attempt| verdict::is_doubtful(&attempt.exit, &limits)),
        );
        let Attempt { exit, output } = attempt?;
        let judgement = match (verdict::fault(&exit, &limits, output_limit, runner.out_of_memory()), output) {
            (Some((verdict, message)), _) => Judgement::failed(verdict, message),
            (None, Err(name)) => Judgement::failed(Verdict::WrongAnswer, format!("did not write {name}")),
            (None, Ok(output)) => self.check(checker, files, &output, stop)?,
        };
        Ok(Decided { judgement, exit: Some(exit), retried })
    }

    fn interact(
        &self,
        runner: &Runner<'_>,
        interactor: &Jury<'_>,
        checker: Option<&Jury<'_>>,
        files: &Files<'_>,
        transcript: Option<&Path>,
        stop: Stop<'_>,
    ) -> Result<Decided, Unfinished> {
        let limits = runner.limits();
        let exhibits = files.exhibits();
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
        let has_answer = files.answer.as_ref().is_some_and(|answer| answer.len() > 0);
        if judgement.score > 0.0 && (checker.is_some() || (has_answer && output.len() > 0)) {
            let checked = self.check(checker, files, &output, stop)?;
            if checked.score < judgement.score {
                judgement = Judgement {
                    message: format!("in the interactor's output file: {}", checked.message),
                    ..checked
                };
            }
        } else if judgement.score > 0.0 && output.len() > 0 {
            self.notes.add(notes::UNCHECKED, files.name);
        }
        Ok(Decided { judgement, exit: solver, retried })
    }

    fn check(
        &self,
        checker: Option<&Jury<'_>>,
        files: &Files<'_>,
        output: &Content,
        stop: Stop<'_>,
    ) -> Result<Judgement, Unfinished> {
        let (input, answer) = files.exhibits();
        let Some(checker) = checker else {
            let answer = answer.context("there is no answer to compare with")?;
            let difference = self.settings.check.rule.difference(answer, output);
            let difference = difference.context("cannot compare the output with the answer")?;
            if difference.is_some() && answer.len() == 0 {
                self.notes.add(notes::EMPTY_ANSWER, files.name);
            }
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

    fn open<'c>(&self, case: &'c Case) -> anyhow::Result<Files<'c>> {
        let check = &self.settings.check;
        // The built-in comparisons read an answer in their own ways. The problem's own programs get clean text.
        let has_jury = check.jury().next().is_some();
        // Where an output must match byte for byte, so may a last line that it repeats.
        let ends_lines = has_jury || check.rule.mode() != Mode::Exact;
        let open = |file: &CaseFile, is_mended: bool| {
            let opened = self.suite.open(file).and_then(|mut content| {
                let changed = is_mended
                    && (content.mend(Content::cleaned)? | (ends_lines && content.mend(Content::ended)?));
                Ok((content, changed))
            });
            opened.with_context(|| format!("cannot read {}", file.path.display()))
        };
        let (input, changed) = open(&case.input, !self.settings.raw_input)?;
        if changed {
            self.notes.add(notes::CLEANED, &case.name);
        }
        let is_on_disk = has_jury && !changed && case.input.entry.is_none();
        let input_path = is_on_disk.then(|| std::path::absolute(&case.input.path).ok()).flatten();
        let answer =
            case.answer.as_ref().map(|answer| open(answer, has_jury)).transpose()?.map(|(answer, _)| answer);
        if answer.is_none() && check.interactor.is_none() {
            return Err(anyhow!(
                "{} has no answer file; add one, or remove the input",
                case.input.path.display()
            ));
        }
        Ok(Files { name: &case.name, input, input_path, answer })
    }
}

pub fn skipped(case: &Case) -> CaseResult {
    CaseResult::unmeasured(&case.name, Verdict::Skipped, String::new())
}
