//! One stretch of work for the workers. It turns lines into jobs, and replies into results.

use std::collections::HashMap;
use std::fs;

use anyhow::{Context, ensure};

use super::client::{Client, OfferedCase, Recipient};
use super::messages::{Attachment, Job, Reply, SentResult, Transcript};
use super::schedule::{Line, Refused, Schedule};
use crate::content::Content;
use crate::judge::notes::Topic;
use crate::judge::strategy_run::Turn;
use crate::judge::{Engine, Judged};
use crate::model::{RunError, StrategyId};
use crate::strategy::{RemoteBuild, RemoteRunner, Runner};
use crate::transfer::{self, Batch, Ending, JobId, Roster, is_below};

pub struct Session<'s, 'a> {
    client: &'s Client<'a>,
    engine: &'s Engine<'s>,
    offered: &'s dyn Fn(&[Turn]) -> Vec<OfferedCase>,
    recipient: &'s mut dyn Recipient,
    schedule: Schedule,
    /// These jobs have been sent. A job leaves here once, so no result is taken twice.
    out: HashMap<JobId, Line>,
    jobs_sent: u64,
}

impl<'s, 'a> Session<'s, 'a> {
    pub fn new(
        client: &'s Client<'a>,
        engine: &'s Engine<'s>,
        lines: Vec<Line>,
        offered: &'s dyn Fn(&[Turn]) -> Vec<OfferedCase>,
        recipient: &'s mut dyn Recipient,
    ) -> Self {
        let mut schedule = Schedule::new(engine.runners.len(), lines);
        schedule.keeps_lines_whole = engine.setup().problem.model().is_some();
        Self { client, engine, offered, recipient, schedule, out: HashMap::new(), jobs_sent: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.schedule.is_empty() && self.out.is_empty()
    }

    fn fail_line(&mut self, Line { strategy, turns }: Line, error: &RunError) {
        for turn in turns {
            let name = &self.engine.setup().suite.cases[turn.case].name;
            self.recipient.judged(strategy, turn, Judged::failed(name, error.clone()));
        }
    }

    fn runner(&self, strategy: StrategyId) -> Option<&'s RemoteRunner> {
        self.engine.runners[strategy].as_ref().ok().and_then(Runner::remote)
    }

    fn job_of(&mut self, Line { strategy, turns }: Line) -> Option<(Line, Job)> {
        let runner = self.runner(strategy).filter(|runner| runner.failure().is_none())?;
        let turns =
            Vec::from_iter(turns.into_iter().filter(|&turn| !self.recipient.is_skipped(strategy, turn)));
        let (mut line, mut cases) = (Line { strategy, turns: Default::default() }, Vec::new());
        for (case, turn) in (self.offered)(&turns).into_iter().zip(turns) {
            match case {
                Ok(case) => {
                    line.turns.push_back(turn);
                    cases.push(case);
                }
                Err(error) => self.fail_line(Line { strategy, turns: [turn].into() }, &error),
            }
        }
        let wanted = self.recipient.wanted(strategy);
        let job = Job {
            manifest: self.client.manifest.clone(),
            strategy: runner.sent.clone(),
            cases,
            time_limit: self.engine.limits.time,
            time_factor: wanted.time_factor,
            keeps_outputs: wanted.outputs,
            keeps_transcripts: wanted.transcripts.is_some(),
        };
        (!line.turns.is_empty()).then_some((line, job))
    }

    fn set_build(&mut self, strategy: StrategyId, build: RemoteBuild) {
        if self.runner(strategy).is_some_and(|runner| runner.build.set(build).is_ok()) {
            self.recipient.built(strategy);
        }
    }

    /// Takes the turns that the reply answers from the front of `line`.
    fn receive(&mut self, line: &mut Line, bytes: &[u8]) -> anyhow::Result<()> {
        let (strategy, (reply, attachments)) = (line.strategy, Reply::decode(bytes)?);
        ensure!((1..=line.turns.len()).contains(&reply.results.len()), "a worker's reply is for another job");
        self.client.heard_from(&reply);
        let Reply { worker, build, results, elapsed, notes, .. } = reply;
        self.set_build(strategy, RemoteBuild { worker: Some(worker.clone()), outcome: build });
        self.schedule.measured(strategy, elapsed / results.len() as u32);
        for (note, subjects) in &notes {
            subjects
                .iter()
                .for_each(|about| self.engine.judge.notes.add(Topic(note.kind, &note.text), about));
        }
        for (sent, turn) in results.into_iter().zip(std::iter::from_fn(|| line.turns.pop_front())) {
            let name = sent.result.name.clone();
            let mut judged = self
                .unpack(strategy, sent, attachments)
                .unwrap_or_else(|error| Judged::failed(&name, error.into()));
            judged.result.worker = Some(worker.clone());
            self.recipient.judged(strategy, turn, judged);
        }
        Ok(())
    }

    fn unpack(&self, strategy: StrategyId, sent: SentResult, attachments: &[u8]) -> anyhow::Result<Judged> {
        let SentResult { mut result, found, is_plain, remark, output, transcripts } = sent;
        let attached = |range: Attachment| attachments.get(range).context("a worker's reply is cut short");
        if let Some(folder) = self.recipient.wanted(strategy).transcripts {
            for Transcript { path, content } in transcripts.into_iter().filter(|file| is_below(&file.path)) {
                let (path, content) = (folder.join(path), attached(content)?);
                let written =
                    fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, content));
                written.with_context(|| format!("cannot write the transcript {}", path.display()))?;
            }
        }
        result.checker.iter_mut().for_each(|feedback| feedback.found.clone_from(&found));
        let output = output.map(attached).transpose()?.map(|bytes| Content::Bytes(bytes.into()));
        Ok(Judged { output, is_plain, remark, ..Judged::of(result) })
    }
}

impl Batch for Session<'_, '_> {
    fn next_job(&mut self, roster: &Roster) -> Option<transfer::Job> {
        loop {
            let line = self.schedule.next(roster)?;
            let Some((line, job)) = self.job_of(line) else { continue };
            match serde_json::to_vec(&job).context("cannot write a job") {
                Ok(bytes) => {
                    self.jobs_sent += 1;
                    self.out.insert(JobId(self.jobs_sent), line);
                    return Some(transfer::Job { id: JobId(self.jobs_sent), bytes });
                }
                Err(error) => self.fail_line(line, &error.into()),
            }
        }
    }

    fn is_wanted(&self, job: JobId) -> bool {
        let is_wanted = |Line { strategy, turns }: &Line| {
            let has_failed = self.runner(*strategy).is_none_or(|runner| runner.failure().is_some());
            !has_failed && turns.iter().any(|&turn| !self.recipient.is_skipped(*strategy, turn))
        };
        self.out.get(&job).is_some_and(is_wanted)
    }

    fn end(&mut self, job: JobId, ending: Ending<'_>) {
        let Some(mut line) = self.out.remove(&job) else { return };
        match ending {
            Ending::Done(reply) => {
                if let Err(error) = self.receive(&mut line, reply) {
                    return self.fail_line(line, &error.into());
                }
            }
            Ending::Declined { worker, cause } => self.schedule.declined(line.strategy, worker, cause),
            Ending::Abandoned(cause) if line.turns.len() == 1 || self.schedule.keeps_lines_whole => {
                return self.fail_line(line, &RunError::Judge(cause));
            }
            Ending::Abandoned(_) => self.schedule.suspect(line.strategy),
            Ending::Lost => {}
        }
        self.schedule.put_back(line);
    }

    fn is_done(&mut self, roster: &Roster) -> bool {
        while let Some(Refused { line, cause }) = self.schedule.refused(roster) {
            let error = RunError::Judge(format!("every worker declined it; {cause}"));
            self.set_build(line.strategy, RemoteBuild { worker: None, outcome: Err(error.clone().into()) });
            self.fail_line(line, &error);
        }
        self.schedule.is_empty() && self.out.keys().all(|&job| !self.is_wanted(job))
    }
}
