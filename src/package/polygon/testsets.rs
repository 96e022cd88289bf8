//! The tests of each testset, as cases and as recipes.

use std::path::PathBuf;
use std::sync::Arc;

use super::programs::Jury;
use super::xml::Element;
use crate::package::Location;
use crate::package::draft::{self, Checked, Draft};
use crate::problem::{CaseSpec, CheckerScore, GeneratorCall, InputOrigin, Recipe, is_called};

const WIDEST_NUMBER: usize = 16;

/// The tests are in the order of the cases.
pub struct Test<'a> {
    pub name: Arc<str>,
    pub testset: &'a str,
    pub group: Option<&'a str>,
    pub points: f64,
    /// Only the tests of the main testset are scored.
    pub is_main: bool,
    /// If set, the test earns whatever the checker gives, with no maximum.
    pub is_open: bool,
}

/// The main testset comes first.
pub fn read<'a>(
    judging: &Element<'_>,
    testsets: &[&'a Element<'_>],
    jury: &Jury,
    draft: &mut Draft<'_>,
) -> anyhow::Result<Vec<Test<'a>>> {
    let points_of = |test: &Element<'_>| {
        test.get("points").map_or(Ok(0.0), |text| test.check(draft::points(test.number(text)?)))
    };
    let mut tests = Vec::new();
    for (index, testset) in testsets.iter().enumerate() {
        let (elements, testset_name) =
            (listed_tests(testset, index == 0)?, testset.get("name").unwrap_or("tests"));
        let points: Vec<f64> = elements.iter().map(|test| points_of(test)).collect::<anyhow::Result<_>>()?;
        let has_points = points.iter().any(|&points| points > 0.0);
        let is_percent = judging.is_set("treat-points-from-checker-as-percent");
        let is_open = !has_points
            && !is_percent
            && elements.iter().any(|test| test.get("points").is_some())
            && jury.gives_points();
        for ((element, points), number) in elements.into_iter().zip(points).zip(1..) {
            let input = numbered_path(testset.child("input-path-pattern")?, number, draft.location)?;
            let answer = testset
                .first("answer-path-pattern")
                .map(|pattern| numbered_path(pattern, number, draft.location));
            let answer = answer.transpose()?.unwrap_or_else(|| format!("{input}.a"));
            let test = Test {
                name: input.as_str().into(),
                testset: testset_name,
                group: element.get("group"),
                points,
                is_main: index == 0,
                is_open,
            };
            let checker_score = match (is_percent, has_points) {
                (true, _) => CheckerScore::OutOf(100.0),
                (false, true) => CheckerScore::OutOf(points),
                _ if is_open => CheckerScore::Unbounded { is_required: false },
                (false, false) => CheckerScore::Share,
            };
            let spec = CaseSpec {
                validator_calls: Some(jury.validator_calls(Some(testset_name), test.group)),
                checker_score,
                is_hidden: !element.is_set("sample"),
                ..CaseSpec::default()
            };
            let origin = element.check(origin(element, &input, jury, draft.location))?;
            if let InputOrigin::Generated { call, file: None } = &origin {
                draft.generate_like(call);
            }
            let answer = (jury.checker.is_some() || jury.interactor.is_none()).then_some(answer);
            element.check(draft.add_case(
                Recipe { name: test.name.clone(), origin, input, answer, hashes: None },
                spec.into(),
            ))?;
            tests.push(test);
        }
    }
    Ok(tests)
}

fn listed_tests<'a, 'm>(testset: &'a Element<'m>, is_main: bool) -> anyhow::Result<Vec<&'a Element<'m>>> {
    let tests = testset.all("tests/test");
    if let Some(count) = testset.first("test-count")
        && count.number::<usize>(count.text())? != tests.len()
    {
        return Err(count.mistake(format!(
            "the testset lists {} tests, and not this many; export the package again",
            tests.len()
        )));
    } else if is_main && tests.is_empty() {
        return Err(testset.mistake("the testset has no tests"));
    }
    Ok(tests)
}

fn origin(test: &Element<'_>, input: &str, jury: &Jury, location: &Location) -> Checked<InputOrigin> {
    let Some(line) = test.get("cmd").filter(|_| test.get("method") != Some("manual")) else {
        return location.file(input).map(InputOrigin::File);
    };
    let mut arguments = draft::words(line)?.into_iter();
    let name = arguments.next().unwrap_or_default();
    let is_named = |path: &&PathBuf| is_called(path, name.trim_end_matches(".exe")) && path.is_file();
    let Some(program) = jury.executables.iter().find(is_named) else {
        // A full package can do without its generators.
        let missing = |_| {
            format!(
                "the generator `{name:.100}` is not among the package's executables, and `{input}` is not there"
            )
        };
        return location.file(input).map(InputOrigin::File).map_err(missing);
    };
    let file = test.get("from-file").map(str::to_owned);
    if file.as_ref().is_some_and(|name| name.contains(['/', '\\']) || name.starts_with('.')) {
        return Err("`from-file` must be a file's name, without a folder".to_owned());
    }
    Ok(InputOrigin::Generated {
        call: GeneratorCall { program: program.clone(), arguments: arguments.collect() },
        file,
    })
}

/// Fills a number into a pattern such as `tests/%02d`, and returns that path inside the package.
pub fn numbered_path(pattern: &Element<'_>, number: usize, location: &Location) -> anyhow::Result<String> {
    let fill = || {
        let (before, rest) = pattern.text().split_once('%')?;
        let (width, after) = rest.split_once('d')?;
        let width = if width.is_empty() {
            0
        } else {
            width.parse().ok().filter(|&width: &usize| width <= WIDEST_NUMBER)?
        };
        Some(format!("{before}{number:0width$}{after}"))
    };
    let path = fill()
        .ok_or_else(|| pattern.mistake("this is no pattern with a number in it, such as tests/%02d"))?;
    Ok(location.relative(&pattern.check(location.inside(&path))?))
}
