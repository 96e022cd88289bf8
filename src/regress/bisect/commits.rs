//! Reads commits and their ancestry from git.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::model::{Commit, readable};
use crate::regress::compare::git::git;

fn ask(arguments: &[&str]) -> anyhow::Result<String> {
    Ok(readable(&git(Path::new("."), arguments)?).trim_end().to_owned())
}

pub fn named(revision: &str) -> anyhow::Result<Commit> {
    ask(&["rev-parse", "--git-dir"]).context("bisect works in a git repository")?;
    let hash =
        ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")]);
    let hash = hash
        .ok()
        .with_context(|| format!("there is no commit `{revision}`; fetch it first, or give its hash"))?;
    let subject = ask(&["rev-list", "--max-count=1", "--format=%s", &hash])?
        .lines()
        .nth(1)
        .unwrap_or_default()
        .to_owned();
    Ok(Commit { hash, subject })
}

/// Lists the commits from `good` to `bad`, both included, each a parent of the next. It keeps to first parents where it can.
pub fn line(good: &Commit, bad: &Commit) -> anyhow::Result<Vec<Commit>> {
    struct Node<'a> {
        parents: &'a str,
        subject: &'a str,
    }

    let listing = ask(&[
        "rev-list",
        "--ancestry-path",
        "--format=%H%x09%P%x09%s",
        &format!("{}..{}", good.hash, bad.hash),
    ])?;
    let nodes = listing.lines().filter_map(|line| {
        let mut fields = line.splitn(3, '\t');
        Some((fields.next()?, Node { parents: fields.next()?, subject: fields.next().unwrap_or_default() }))
    });
    let nodes: HashMap<&str, Node<'_>> = nodes.collect();
    let (mut line, mut next) = (Vec::new(), Some(&*bad.hash));
    while let Some((hash, node)) = next.and_then(|hash| nodes.get_key_value(hash)) {
        line.push(Commit { hash: hash.to_string(), subject: node.subject.to_owned() });
        next = node.parents.split(' ').find(|parent| *parent == good.hash || nodes.contains_key(parent));
    }
    let [good_hash, bad_hash] = [good, bad].map(Commit::short_hash);
    ensure!(
        !line.is_empty(),
        "{good_hash} is not before {bad_hash} in history; give the older, good commit first"
    );
    Ok([good.clone()].into_iter().chain(line.into_iter().rev()).collect())
}

/// A branch that was merged left the line at `base`, or last took its commits there.
pub struct Branch {
    pub base: Commit,
    pub tip: Commit,
}

/// Lists what a commit merged into the line that leads through its parent `before`.
pub fn merged_branches(commit: &Commit, before: &Commit) -> anyhow::Result<Vec<Branch>> {
    let parents = ask(&["rev-parse", &format!("{}^@", commit.hash)])?;
    // Unrelated histories have no base.
    let with_base =
        |tip| Some((ask(&["merge-base", &before.hash, tip]).ok().filter(|base| base != tip)?, tip));
    let branch = |(base, tip): (String, &str)| Ok(Branch { base: named(&base)?, tip: named(tip)? });
    parents.lines().filter_map(with_base).map(branch).collect()
}

/// Returns the path that a file of the revision `later` had at a commit.
pub fn earlier_path(path: &Path, commit: &Commit, later: &str) -> PathBuf {
    let options = [
        "diff",
        "-z",
        "--relative",
        "--name-status",
        "--find-renames",
        "--diff-filter=R",
        "--end-of-options",
    ];
    let listing = ask(&[&options[..], &[&commit.hash, later]].concat()).unwrap_or_default();
    let fields = Vec::from_iter(listing.split('\0'));
    let own = path.strip_prefix(".").unwrap_or(path);
    let rename = fields.as_chunks().0.iter().find(|[_, _, new]| Path::new(new) == own);
    rename.map_or(path.into(), |[_, old, _]| old.into())
}
