//! Makes a strategy's outputs the suite's answers. All are drafted first, so that they can be shown before any is written.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};

use crate::content::replace;
use crate::judge::{Engine, Event, NewAnswer, Observe, Part, Setup, Workspace};
use crate::model::{
    AnswerChange, CaseId, CaseResult, Failure, Note, Proposal, RunError, Stop, StrategyId, Verdict, first_few,
};
use crate::parallel;
use crate::strategy::Strategy;

/// Runs the strategy on every case, and keeps its new answers in the folder `drafts`.
pub fn propose(
    setup: Setup<'_>,
    strategy: &Strategy,
    drafts: &Path,
    observe: Observe<'_>,
    stop: Stop<'_>,
) -> anyhow::Result<Proposal> {
    ensure_has_answer_files(setup)?;
    let (suite, workspace) = (setup.suite, Workspace::new(setup, std::slice::from_ref(strategy))?);
    let engine = Engine::build(&workspace, stop)?;
    observe(Event::Built { strategy: StrategyId(0) });
    let (runner, new_path) = (&engine.runners[0], suite.answer_namer(&setup.problem.cases));
    let changes_of = |id: CaseId| -> Result<Vec<AnswerChange>, Failure> {
        let case = &suite.cases[id];
        let open = engine.cases.open_with_or_without_answer(id).map_err(RunError::from)?;
        let draft = |(index, NewAnswer { part, content })| {
            let old = match part {
                Part::Output => case.answer,
                Part::Errors => suite.parts(case).and_then(|parts| parts.errors),
                Part::File(index) => suite.parts(case).and_then(|parts| parts.written[index].file),
            };
            let path = old
                .map(|file| suite.path_of(file))
                .or_else(|| new_path(case).filter(|_| part == Part::Output));
            let path =
                path.ok_or_else(|| anyhow!("no name is free for its answer; give --answer-pattern"))?;
            let draft = drafts.join(format!("{}-{index}", id.0));
            let copied = File::create(&draft).and_then(|mut file| io::copy(&mut content.reader(), &mut file));
            copied.context("cannot keep the output; set TMPDIR to a folder with room")?;
            anyhow::Ok(AnswerChange { case: case.name.clone(), path, is_new: old.is_none(), draft })
        };
        let drafted = engine.new_answers(runner, &open, stop)?.into_iter().enumerate().map(draft);
        Ok(drafted.collect::<anyhow::Result<_>>().map_err(RunError::from)?)
    };
    let observed = |id: CaseId| {
        let changes = if stop() { Err(RunError::Stopped.into()) } else { changes_of(id) };
        let failure = changes.as_ref().err().cloned().unwrap_or(Verdict::Accepted.because(""));
        let result = CaseResult::failed(&suite.cases[id].name, failure);
        observe(Event::Judged { strategy: StrategyId(0), result: &result });
        changes.map_err(|_| Box::new(result))
    };

    let mut proposal = Proposal {
        changes: Vec::new(),
        refused: Vec::new(),
        unchanged: 0,
        notes: engine.report(Vec::new(), stop).notes,
    };
    for outcome in engine.pool.install(|| parallel::map(suite.ids(), observed)) {
        match outcome {
            Ok(changes) if changes.is_empty() => proposal.unchanged += 1,
            Ok(changes) => proposal.changes.extend(changes),
            Err(result) => proposal.refused.push(*result),
        }
    }
    let is_empty = |change: &&AnswerChange| change.draft.metadata().is_ok_and(|file| file.len() == 0);
    let empty = Vec::from_iter(proposal.changes.iter().filter(is_empty).map(|change| &change.case));
    let warning = (!empty.is_empty())
        .then(|| format!("these answers would be empty: {}", first_few(empty.into_iter())));
    proposal.notes.extend(warning.map(Note::warning));
    Ok(proposal)
}

fn ensure_has_answer_files(Setup { problem, suite, .. }: Setup<'_>) -> anyhow::Result<()> {
    let path = problem.cases.path.display();
    if problem.check.relative().is_some() {
        bail!(
            "under --objective cases have no answers; keep values with `docket run --best`, and outputs with --save-outputs"
        );
    }
    ensure!(
        !problem.check.is_dialogue(),
        "an interactive or multi-pass problem has no one output to take as an answer"
    );
    let recipes = &problem.cases.description.recipes;
    ensure!(
        recipes.is_empty() || problem.package.is_none(),
        "the package's answers always come from its main solution; `docket build` writes them"
    );
    ensure!(
        recipes.iter().all(|recipe| problem.cases.folder().join(&recipe.input).exists()),
        "some of the cases in [[generate]] are not in {path} yet; `docket build` writes them"
    );
    ensure!(suite.root.is_dir(), "answers cannot be written into {path}; unpack it, and give the folder");
    Ok(())
}

/// A link is replaced and not followed, since other cases may share the file behind it.
pub fn write_answer(AnswerChange { path, draft, .. }: &AnswerChange) -> anyhow::Result<()> {
    let written = std::path::absolute(path).and_then(|path| {
        fs::create_dir_all(path.with_file_name(""))?;
        replace(&path, |out| io::copy(&mut File::open(draft)?, out).map(drop))
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}
