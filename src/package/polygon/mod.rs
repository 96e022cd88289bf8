//! Reads a package from Polygon, which `problem.xml` describes. A full one has every file. A standard one has only the
//! inputs that were written by hand.

mod groups;
mod programs;
mod solutions;
mod testsets;
mod xml;

use std::path::Path;

use super::draft::Draft;
use super::manifest::Manifest;
use super::{Format, Location};
use crate::content::Content;
use crate::model::{MIB, Objective, Size, Time};
use crate::problem::{Check, FileIo, Problem, ProblemLimits, TimeLimit, Values};
use xml::Element;

pub const FORMAT: Format = Format {
    manifest: MANIFEST,
    archive_endings: &[],
    cases_folder: "tests",
    is_package,
    is_package_entry: |_| false,
    read,
};

const MANIFEST: &str = "problem.xml";

/// PCMS has a file of this name too, which holds a script.
fn is_package(folder: &Path) -> bool {
    let text = Content::open(&folder.join(MANIFEST)).and_then(|file| file.readable_start(MIB as usize));
    text.is_ok_and(|text| {
        let has_signs = text.contains("<judging") || folder.join("files").is_dir();
        text.contains("short-name=") || (has_signs && !text.contains("<script "))
    })
}

fn read(location: &Location) -> anyhow::Result<Problem> {
    let manifest = Manifest::read(location, MANIFEST)?;
    let root = &Element::root(&manifest)?;
    let judging = root.child("judging")?;
    if judging.get("run-count").is_some_and(|count| count != "1") {
        return Err(judging.mistake("docket does not judge a Polygon problem that runs a solution twice"));
    }
    let mut draft = Draft::new(location);
    (draft.package.allows_crlf, draft.description.trusts_files) = (true, true);
    draft.inputs.is_tidied = root
        .all("properties/property")
        .iter()
        .any(|it| it.get("name") == Some("tests-wellformed") && it.is_set("value"));

    let jury = programs::read(root, &mut draft)?;
    let mut testsets = judging.all("testset");
    testsets.sort_by_key(|testset| testset.get("name") != Some("tests"));
    let main = testsets.first().copied().map_or_else(|| judging.child("testset"), Ok)?;
    let tests = testsets::read(judging, &testsets, &jury, &mut draft)?;
    draft.groups = groups::read(main, &tests)?;
    solutions::read(root, &tests, &mut draft)?;

    let file_io = judging.check(file_io(judging))?.filter(|_| jury.interactor.is_none());
    draft.description.file_io.clone_from(&file_io);
    let values = tests[0].is_open.then(|| Values::of_points(Objective::Max));
    let check = Check {
        checkers: Vec::from_iter(jury.checker),
        interactor: jury.interactor,
        values,
        ..Check::default()
    };
    Ok(Problem { limits: limits(main)?, file_io, ..draft.into_problem(check)? })
}

fn limits(testset: &Element<'_>) -> anyhow::Result<ProblemLimits> {
    let (time, memory) = (testset.child("time-limit")?, testset.child("memory-limit")?);
    let Time(time) = time.check(format!("{}ms", time.number::<u64>(time.text())?).parse())?;
    let Size(memory) = memory.check(format!("{}B", memory.number::<u64>(memory.text())?).parse())?;
    Ok(ProblemLimits { time: TimeLimit::Fixed(time), memory, output: None })
}

fn file_io(judging: &Element<'_>) -> Result<Option<FileIo>, String> {
    let name = |attribute, stream| judging.get(attribute).filter(|&name| name != stream).unwrap_or_default();
    let names = format!("{}:{}", name("input-file", "stdin"), name("output-file", "stdout"));
    (names != ":").then(|| names.parse()).transpose()
}
