//! Stands in for the search paths that an author's own build or editor set, by adding small files to the source.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::files::SourceFile;
use super::outline::Syntax;
use super::selection::{Import, Selection, normalized};
use crate::model::SharedSort;

const PYTHON_START: &str = "docket_start.py";

/// Returns the folder that each of a Python program's imports is found from, where that is not the start's own.
pub fn python_roots(selection: &Selection<'_>, files: &[SourceFile]) -> Vec<PathBuf> {
    let start = selection.start.map(|start| &files[start].path);
    let Some(start) = start.filter(|path| Syntax::of(path) == Syntax::Python) else { return Vec::new() };
    let root = |Import { to, written, .. }: &Import| {
        let path = &files[*to].path;
        let depth = written.split('/').count() + usize::from(path.ends_with("__init__.py"));
        path.ancestors().nth(depth).filter(|root| !written.starts_with('.') && Some(*root) != start.parent())
    };
    let mut roots: Vec<PathBuf> = selection.imports.iter().filter_map(root).map(Path::to_owned).collect();
    roots.extend(package_root(selection, files).map(Path::to_owned));
    roots.order();
    roots.dedup();
    roots
}

/// Returns the folder that holds the entry point's package, if relative imports make it run only as a module.
fn package_root<'a>(selection: &Selection<'_>, files: &'a [SourceFile]) -> Option<&'a Path> {
    let own = selection.imports.iter().filter(|import| Some(import.from) == selection.start);
    let relative = own.filter(|import| import.written.starts_with('.'));
    let levels = relative.map(|import| import.written.matches("../").count()).max()?;
    files[selection.start?].path.ancestors().nth(levels + 2)
}

/// Returns the files to add. Their paths are relative to `root`, which holds all that is taken.
pub fn additions(selection: &Selection<'_>, files: &[SourceFile], root: &Path) -> Vec<SourceFile> {
    let inner = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned();
    let roots: Vec<String> = python_roots(selection, files).iter().map(|path| inner(path)).collect();
    if let Some(start) = selection.start.map(|start| &files[start].path).filter(|_| !roots.is_empty()) {
        let module = package_root(selection, files).and_then(|around| start.strip_prefix(around).ok());
        let module = module.map(|path| path.with_extension("").to_string_lossy().replace('/', "."));
        return vec![python_start(&inner(start), module.as_deref(), &roots)];
    }
    let mut names: HashSet<PathBuf> = HashSet::new();
    let forward = |Import { from, to, written }: &Import| {
        let (from, to) = (&files[*from].path, &files[*to].path);
        let leads_there = |base: &Path| normalized(&base.join(written)).as_ref() == Some(to);
        let is_found = from.parent().is_some_and(leads_there) || leads_there(root);
        let path = normalized(written.as_ref())
            .filter(|path| Syntax::of(from).is_c_family() && !is_found && names.insert(path.clone()))?;
        // The file forwards to the header and is no copy, so that `#pragma once` still holds.
        let text =
            format!("#include \"{}{}\"\n", "../".repeat(path.iter().count().saturating_sub(1)), inner(to));
        Some(SourceFile::new(path, text.into()))
    };
    selection.imports.iter().filter_map(forward).collect()
}

fn python_start(script: &str, module: Option<&str>, roots: &[String]) -> SourceFile {
    // A JSON string is a Python one too.
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let run = match module {
        Some(module) => format!("runpy.run_module({}, run_name='__main__', alter_sys=True)", quoted(module)),
        None => "runpy.run_path(script, run_name='__main__')".to_owned(),
    };
    let roots: Vec<String> = roots.iter().map(|root| quoted(root)).collect();
    let text = format!(
        "import os, runpy, sys\nhere = sys.path[0]\nscript = os.path.join(here, {})\nsys.path[0] = os.path.dirname(script)\n\
         sys.path += [os.path.join(here, root) for root in [{}]]\n{run}\n",
        quoted(script),
        roots.join(", "),
    );
    SourceFile { is_start: true, ..SourceFile::unit(PYTHON_START.into(), text.into()) }
}
