//! What `cargo fuzz` runs, from `.fuzz/`. Each target takes any bytes, and asserts what must hold of the result.
//! The tests run them on a few seeds and on mutations of those. An input that once crashed joins the seeds.

use std::collections::{BTreeSet, HashSet};

use crate::bundle::Entry;
use crate::check::Reply;
use crate::content::Content;
use crate::grade::{Context, Roster, by_sender};
use crate::judge::score;
use crate::language::Languages;
use crate::model::{Budget, BuiltInProblem, Candidates, CaseResult, MIB, Verdict};
use crate::package::{self, Found};
use crate::problem::{CheckerScore, Layout, Mode, Problem, Protocol, Rule, Tolerance};
use crate::suite::{CaseNames, Files, pair};
use crate::surveillance::Surveillance;
use crate::trial::TextShrinker;

/// Parts are set apart by `|`.
fn parts<const N: usize>(data: &[u8]) -> [&[u8]; N] {
    let mut parts = data.splitn(N, |&byte| byte == b'|');
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

fn lines(data: &[u8]) -> impl Iterator<Item = &[u8]> {
    data.split(|&byte| byte == b'\n')
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// A few from each pass.
fn candidates(smaller: impl Fn(usize) -> Option<Candidates>) -> impl Iterator<Item = Vec<u8>> {
    let some = |Candidates { count, make }| (0..count).step_by(count / 8 + 1).map(make);
    (0..).map_while(smaller).flat_map(some)
}

pub fn boards(data: &[u8]) {
    let is_readable = Surveillance.parse_error(data).is_none();
    let solve =
        |index: usize| (Surveillance.solvers()[index].solve)(data, &mut Budget::new(64 * MIB, &|| false));
    Surveillance.bounds(data);
    if !is_readable {
        assert!(solve(0).is_err() && Surveillance.violation(data).is_some());
    } else if Surveillance.violation(data).is_none() {
        assert_eq!(solve(0).ok(), Some(solve(2).unwrap()));
        for board in candidates(|pass| Surveillance.smaller(data, pass)) {
            assert_eq!(Surveillance.parse_error(&board), None);
        }
    }
}

/// The first line may give a layout's two patterns.
pub fn pairing(data: &[u8]) {
    let mut lines = lines(data);
    let [input, answer] = parts(lines.next().unwrap_or_default()).map(text);
    let layout = Layout::given(input, answer).unwrap_or_default();
    let paths: BTreeSet<&[u8]> = lines.filter(|path| !path.is_empty()).collect();
    let mut files = Files::default();
    paths.iter().for_each(|path| files.push(path, None));
    let Ok(found) = pair(&files, &layout) else { return };
    let (mut names, mut used) = (HashSet::new(), HashSet::new());
    for case in &found.cases {
        assert!(names.insert(&case.name), "two cases have one name");
        assert!(
            case.answer.into_iter().chain(case.input).all(|file| used.insert(file.0)),
            "a file is in two places"
        );
    }
    let names = CaseNames::new(found.cases.iter().map(|case| &case.name), layout);
    for path in paths {
        names.case_of(&text(path));
    }
}

/// The first byte chooses the rule.
pub fn comparers(data: &[u8]) {
    let Some((&choice, data)) = data.split_first() else { return };
    let [answer, output] = parts(data).map(|bytes| Content::Bytes(bytes.into()));
    let (mode, has) = (Mode::ALL[usize::from(choice) % Mode::ALL.len()], |bit: u8| choice & bit != 0);
    let passes = |rule: Rule, output: &Content| rule.difference(&answer, output).unwrap().is_none();
    let lenient = match mode {
        Mode::Exact => Rule::plain(mode),
        _ => Rule::plain(mode).with_leniency(crate::problem::Leniency {
            ignore_case: has(16),
            absolute: has(4).then_some(Tolerance(1e-3)),
            relative: has(8).then_some(Tolerance(1e-6)),
        }),
    };
    assert!(passes(lenient, &answer), "an answer fails against itself");
    assert!(passes(lenient, &output) || !passes(Rule::plain(mode), &output), "leniency fails an output");
    let [exact, by_lines, by_tokens] =
        [Mode::Exact, Mode::Lines, Mode::Tokens].map(|mode| passes(Rule::plain(mode), &output));
    assert!(
        exact == (answer.bytes().unwrap() == output.bytes().unwrap())
            && (by_lines || !exact)
            && (by_tokens || !by_lines)
    );
    lenient.excerpts(&answer, &answer, &output).unwrap();
}

/// The first byte is the exit code, and the second chooses what a score is worth.
pub fn replies(data: &[u8]) {
    let Some((&[code, worth], data)) = data.split_first_chunk() else { return };
    let [stdout, stderr, feedback @ ..] = parts::<8>(data).map(text);
    let reply = Reply {
        code: code.into(),
        stdout,
        stderr,
        feedback: feedback.map(|said| Some(said).filter(|said| !said.is_empty())),
    };
    let open = |is_required| CheckerScore::Unbounded { is_required };
    let worths = [
        CheckerScore::Share,
        CheckerScore::Ignored,
        CheckerScore::PassOrFail,
        CheckerScore::UpTo(5.0),
        open(true),
        open(false),
        CheckerScore::UpTo(0.0),
    ];
    for protocol in Protocol::ALL {
        let Ok(judgement) = protocol.read(&reply, worths[usize::from(worth) % worths.len()]) else {
            continue;
        };
        assert!((0.0..=1.0).contains(&judgement.score) && judgement.value.is_none_or(f64::is_finite));
        assert_eq!(judgement.verdict == Verdict::Accepted, judgement.score == 1.0);
        assert!(judgement.score == 0.0 || [0, 7, 42].contains(&code), "a failure earns credit");
    }
}

/// A roster, and then the names of entries.
pub fn names(data: &[u8]) {
    let [roster, names] = parts(data);
    let roster = Roster::of_content(Content::Bytes(roster.into())).ok();
    let names: Vec<String> = lines(names).filter(|name| !name.is_empty()).map(text).collect();
    let entries = names.iter().map(|name| Entry::uploaded(name.clone(), b"")).collect();
    let cases = CaseNames::new([&"1".into()].into_iter(), Layout::Known);
    let context = Context { roster: roster.as_ref(), cases: &cases, languages: &Languages::default() };
    let senders = by_sender(entries, context, &mut Vec::new());
    // Only a platform's receipts and index, and dated files that a later upload replaced, may be left out.
    let has_replaced = senders.iter().any(|files| files.note.is_some());
    let placed: BTreeSet<String> = senders.into_iter().flat_map(|files| files.entries).collect();
    let may_be_left_out = |name: &String| {
        let is_blackboard = name.contains("_attempt_");
        name == "index.html"
            || (is_blackboard && name.ends_with(".txt"))
            || (has_replaced && (is_blackboard || name.contains(" - ")))
    };
    assert!(placed.iter().all(|name| names.contains(name)), "an entry is invented");
    assert!(names.iter().all(|name| placed.contains(name) || may_be_left_out(name)), "an entry is lost");
    for (roster, (index, person)) in
        roster.iter().flat_map(|roster| roster.people.iter().enumerate().map(move |person| (roster, person)))
    {
        assert!(roster.people_called(&person.name).contains(&index), "someone does not answer to their name");
    }
}

/// Reads a Kattis package of three cases and one solution, with these files added.
pub(crate) fn read_package(files: &[(&str, &[u8])]) -> anyhow::Result<Problem> {
    let folder = tempfile::tempdir()?;
    let cases = ["sample/1", "secret/a/1", "secret/b/1"]
        .map(|case| [".in", ".ans"].map(|end| format!("data/{case}{end}")));
    let empty = cases.iter().flatten().map(String::as_str).chain(["submissions/accepted/a.c"]);
    for (path, bytes) in empty.map(|path| (path, &b""[..])).chain(files.iter().copied()) {
        std::fs::create_dir_all(folder.path().join(path).with_file_name(""))?;
        std::fs::write(folder.path().join(path), bytes)?;
    }
    let Found::Package(location) = package::find(folder.path())? else {
        panic!("it is not known for a package")
    };
    location.read()
}

/// The parts are a package's YAML files.
pub fn packages(data: &[u8]) {
    let groups = ["data/secret/testdata.yaml", "data/secret/a/testdata.yaml", "data/secret/b/testdata.yaml"];
    let names = ["problem.yaml", "submissions/submissions.yaml"].into_iter().chain(groups);
    let Ok(problem) = read_package(&Vec::from_iter(names.zip(parts::<5>(data)))) else { return };
    let json = serde_json::to_string(&problem).unwrap();
    let copy: Problem = serde_json::from_str(&json).unwrap();
    assert_eq!(serde_json::to_string(&copy).unwrap(), json, "a worker would get another problem");
    let list = problem.cases.list.unwrap();
    let unrun =
        list.cases.iter().map(|case| CaseResult::failed(&case.name, Verdict::CompileError.because("")));
    assert_eq!(score(&mut Vec::from_iter(unrun), &list.groups, None).score, 0.0, "no program earns points");
}

pub fn shrinker(data: &[u8]) {
    for is_validated in [false, true] {
        let shrinker = TextShrinker::new(data, is_validated);
        // What it offers is shrunk in its turn, by the first input's counts.
        for smaller in candidates(|pass| shrinker.smaller(data, pass)).step_by(5) {
            candidates(|pass| shrinker.smaller(&smaller, pass)).for_each(drop);
        }
    }
}

/// A name, a target and its seeds.
#[cfg(test)]
type Seeded = (&'static str, fn(&[u8]), &'static [&'static [u8]]);

#[cfg(test)]
#[rustfmt::skip]
const TARGETS: [Seeded; 7] = [
    ("boards", boards, &[b"2 3\n0 1 6\n3 0 0\n", b"\xef\xbb\xbf1 2\r\n5 0\r\n", b"4 4\n0 2 0 0\n6 0 4 0\n0 0 0 1\n0 5 6 0"]),
    ("pairing", pairing, &[b"\na/1.in\na/1.out\nA/1.ANS\nin/2.txt\nout/2.txt\n3\n3.a\nI.4\nO.4", b"q*.txt|a*.txt\nq1.txt\na1.txt\nx/q.txt"]),
    ("comparers", comparers, &[b"\x001 2\n3|1 2 3\r\n", b"\x0c0.5 1e3 nan|0.50001 1000.0 NaN", b"\x1f\xff\xfe1\x00\n\x00|+1.0e-0"]),
    ("replies", replies, &[b"\x07\x00|points 0.5", b"\x2a\x03||said|||2.5", b"\x00\x000.25|translate:partial", b"\x2a\x04|||||1e9|1"]),
    ("names", names, &[
        b"name,id\nB Ann,1\n\"Kim, Ga\",2|Ann B_12_assignsubmission_file_main.py\nkimga_LATE_2_77_main-1.py\nmain - Ann B(1).py\nann (2).zip",
        b"|kimga_2_77_main.py\nkimga_2_78_main-1.py\nkimga_2_79_part.py",
        b"|T_ab_attempt_2027-03-01-10-15-42_a.py\nT_ab_attempt_2027-03-01-10-15-42.txt\nT_cd_attempt_2027-03-01-10-15-43_a.py",
        b"sep=;\nFirst name;Last name\na;b|a b - Title.c\n1.out",
    ]),
    ("packages", packages, &[
        b"type: scoring\nlimits: {memory: 64}|accepted: {score: 1 9}|grader_flags: min\nrange: 0 9|accept_score: 3|on_reject: continue",
        b"problem_format_version: 2025-09\ntype: scoring\nconstants: {n: 4}|'*': {secret/a: {required: [WA]}}||max_score: {{n}}|max_score: 96",
    ]),
    ("shrinker", shrinker, &[b"3\n1 2 3\n", b"2 3\nabc\ndef\n", b"2\n3\n1 2\n2 3\n2\n1 2\n", b"-5 007 99999999999999999999\n\n x"]),
];

#[test]
fn every_target_holds_on_its_seeds_and_near_them() {
    let mut random = fastrand::Rng::with_seed(1);
    for (name, target, seeds) in TARGETS {
        for (index, seed) in seeds.iter().enumerate() {
            if let Some(folder) =
                std::env::var_os("WRITE_SEEDS").map(|corpus| std::path::Path::new(&corpus).join(name))
            {
                std::fs::create_dir_all(&folder)
                    .and_then(|()| std::fs::write(folder.join(index.to_string()), seed))
                    .unwrap();
            }
            target(seed);
            for _ in 0..30 {
                let mut near = seed.to_vec();
                near[random.usize(..seed.len())] = seed[random.usize(..seed.len())];
                target(&near);
            }
        }
    }
}
