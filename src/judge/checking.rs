//! Checks what a strategy produced, by the checkers or the comparison.

use std::path::PathBuf;

use anyhow::Context;

use super::case::CaseJudge;
use super::notes;
use crate::check::{self, Judgement, JuryProgram, Task, without_matches};
use crate::content::Content;
use crate::model::{Excerpts, RunError, Stop, Verdict};
use crate::problem::{Mode, Rule, is_called};
use crate::process::Tried;

const UNREADABLE: &str = "cannot compare the output with the answer";

impl CaseJudge<'_> {
    /// Judges an output by the checkers, or by the comparison if there are none. One that will get a value is not compared.
    pub fn check(&self, task: Task<'_>, output: &Content, stop: Stop<'_>) -> Result<Judgement, RunError> {
        self.after_cutting(task, output, |task, output| match self.ask_checkers(task, output, stop)? {
            Some(judgement) => Ok(judgement),
            None if self.setup.problem.check.relative().is_some() => {
                Ok(Judgement::scored(1.0, String::new()))
            }
            None => self.compare_whole(task, output),
        })
    }

    /// Judges an output by the comparison alone.
    pub fn compare(&self, task: Task<'_>, output: &Content) -> Result<Judgement, RunError> {
        self.after_cutting(task, output, |task, output| self.compare_whole(task, output))
    }

    fn after_cutting(
        &self,
        task: Task<'_>,
        output: &Content,
        judge: impl FnOnce(Task<'_>, &Content) -> Result<Judgement, RunError>,
    ) -> Result<Judgement, RunError> {
        let (answer, cut) =
            (task.answer.map(|answer| self.cut(answer)).transpose()?.flatten(), self.cut(output)?);
        judge(Task { answer: answer.as_ref().or(task.answer), ..task }, cut.as_ref().unwrap_or(output))
    }

    fn compare_whole(&self, task: Task<'_>, output: &Content) -> Result<Judgement, RunError> {
        let answer = task.answer.context("there is no answer to compare with")?;
        Ok(match self.rule(task).difference(answer, output).context(UNREADABLE)? {
            Some(difference) => Judgement {
                remark: difference.is_prompt.then(|| notes::ONLY_PROMPTS.to_owned()),
                ..Judgement::scored(0.0, difference.to_string()).with_team_message(difference.description)
            },
            None => Judgement::scored(1.0, String::new()),
        })
    }

    /// Every checker must accept the output, and the one that gives the least decides.
    fn ask_checkers(
        &self,
        task: Task<'_>,
        output: &Content,
        stop: Stop<'_>,
    ) -> Result<Option<Judgement>, RunError> {
        let checkers = self.checkers.as_ref().map_err(Clone::clone)?.checkers.iter();
        let is_asked = |checker: &&JuryProgram<'_>| {
            task.spec.only_checker.as_ref().is_none_or(|name| is_called(&checker.path, name))
        };
        let mut least: Option<Judgement> = None;
        for checker in checkers.filter(is_asked) {
            let was_starved = |jury_run: &Result<check::JuryRun<'_>, _>| {
                jury_run.as_ref().is_ok_and(|jury_run| jury_run.finished.exit.was_starved())
            };
            let Tried { result: jury_run, .. } =
                self.retries.run(|| checker.check(task, output, stop), was_starved);
            let judgement = checker.judgement(&jury_run?, false)?;
            if judgement.verdict == Verdict::WrongAnswer {
                return Ok(Some(judgement));
            }
            least = least
                .filter(|least| least.score < judgement.score || least.value.is_some())
                .or(Some(judgement));
        }
        Ok(least)
    }

    pub fn excerpts(&self, task: Task<'_>, output: &Content) -> Option<Excerpts> {
        let open = |path: &Option<PathBuf>| path.as_deref().map(Content::open).transpose().ok();
        let (input, answer) = (open(&task.spec.shown_input)?, open(&task.spec.shown_answer)?);
        let (input, answer) =
            (input.as_ref().unwrap_or(task.input.content), answer.as_ref().or(task.answer)?);
        let (cut_answer, cut) = (self.cut(answer).ok()?, self.cut(output).ok()?);
        self.rule(task)
            .excerpts(input, cut_answer.as_ref().unwrap_or(answer), cut.as_ref().unwrap_or(output))
            .ok()
    }

    /// Returns whether the comparison overlooks all that the answer says.
    pub fn forgives_all_of(&self, task: Task<'_>) -> bool {
        let check = &self.setup.problem.check;
        let (rule, nothing) = (self.rule(task), Content::default());
        let is_blank = |rule: Rule, text| rule.difference(text, &nothing).is_ok_and(|found| found.is_none());
        let may_forgive = !check.has_programs() && (rule.mode == Mode::Numbers || !check.ignore.is_empty());
        let Some(answer) = task.answer.filter(|_| may_forgive) else { return false };
        let cut = self.cut(answer).ok().flatten();
        is_blank(rule, cut.as_ref().unwrap_or(answer)) && !is_blank(Rule::plain(Mode::Tokens), answer)
    }

    fn rule(&self, task: Task<'_>) -> Rule {
        // In binary data, a byte that looks like a blank counts as much as any other.
        task.spec.rule.unwrap_or(if task.has_binary_answer() {
            Rule::plain(Mode::Exact)
        } else {
            self.setup.problem.check.rule
        })
    }

    /// Returns `None` if the problem ignores nothing.
    fn cut(&self, text: &Content) -> anyhow::Result<Option<Content>> {
        without_matches(text, &self.setup.problem.check.ignore).context(UNREADABLE)
    }
}
