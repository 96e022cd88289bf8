//! Finds which of a case's expected texts a strategy would change.

use anyhow::Context;

use super::case::{CaseJudge, Conditions, Unchecked};
use super::parts::{Part, Produced, Text, texts, wrong_exit_code};
use crate::check::{Judgement, Task};
use crate::content::Content;
use crate::model::{Failure, RunError, Stop, Verdict};
use crate::strategy::Runner;

pub struct NewAnswer {
    pub part: Part,
    pub content: Content,
}

impl CaseJudge<'_> {
    /// Lists the texts that are missing or do not pass. Fails unless the case would pass with all of them in place.
    pub fn new_answers(
        &self,
        runner: &Runner<'_>,
        task: Task<'_>,
        stop: Stop<'_>,
    ) -> Result<Vec<NewAnswer>, Failure> {
        let output_limit = runner.limits().output_for(task.longest_answer());
        let Unchecked { output, effects, failure, exit, .. } =
            self.answer(runner, task, output_limit, Conditions::plain(stop))?;
        failure.map_or(Ok(()), Err)?;
        // Many runtimes report a crash only by their exit code.
        if let Some(Judgement { message, .. }) = wrong_exit_code(task.spec, &exit) {
            return Err(
                Verdict::WrongAnswer.because(format!("{message}; if that is right, change the .rc by hand"))
            );
        }
        let blank = Content::default();
        // A case that expects nothing else needs an output, whether or not it has one yet.
        let listed = Task { answer: task.answer.or((!task.expects_more()).then_some(&blank)), ..task };
        let mut answers = Vec::new();
        for Text { name, part, answer, actual, is_for_checker } in
            texts(listed, Produced { exit: &exit, output: &output, effects: &effects })
        {
            let content =
                actual.ok_or_else(|| Verdict::WrongAnswer.because(format!("did not write the {name}")))?;
            let old = Some(answer).filter(|_| part != Part::Output || task.answer.is_some());
            let against = |answer| {
                let task = Task { answer: Some(answer), ..task };
                if is_for_checker { self.check(task, content, stop) } else { self.compare(task, content) }
            };
            if old.map(against).transpose()?.is_some_and(|judgement| judgement.verdict == Verdict::Accepted) {
                continue;
            }
            let Judgement { verdict, message, .. } = against(content)?;
            if verdict != Verdict::Accepted {
                return Err(verdict
                    .because(format!("the checker rejects the output even as its own answer: {message}")));
            }
            let content = Content::of_stream(content.reader())
                .context("cannot keep the output")
                .map_err(RunError::from)?;
            answers.push(NewAnswer { part, content });
        }
        Ok(answers)
    }
}
