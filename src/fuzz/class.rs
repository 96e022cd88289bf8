//! The targets for a class's sheets and for what its students hand in.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use flate2::Compression;
use flate2::write::GzEncoder;

use super::{folder_of, lines, named_files, parts, text};
use crate::best_file::BestFile;
use crate::bundle::archive::MAX_DEPTH;
use crate::bundle::{Bundle, BundleError, Entry, Tarball};
use crate::content::{Content, sheet};
use crate::grade::{Adjustments, Column, Context, Roster, Worksheet, by_sender};
use crate::language::Languages;
use crate::marks::{Adjustment, Deadline, ManualGroup, Rules, Sent, WorkResult};
use crate::model::{BuildError, MIB, Objective};
use crate::problem::{Layout, Problem, Values};
use crate::program::{SourceReader, is_entry_point, java_package, leading_headers};
use crate::suite::CaseNames;

/// A roster, and then a line for each entry: its name, and perhaps its text.
pub fn names(data: &[u8]) {
    let [roster, names] = parts(data);
    let roster = Roster::of_content(Content::Bytes(roster.into())).ok();
    let files = lines(names).map(parts).filter(|[name, _]| !name.is_empty());
    let entries = Vec::from_iter(files.map(|[name, bytes]| Entry::uploaded(text(name), bytes)));
    let names = Vec::from_iter(entries.iter().map(|entry| entry.name.clone()));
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

/// The input is read as a platform's worksheet, as adjustments and as best values, and each cell as a number and a date.
pub fn sheets(data: &[u8]) {
    let Ok(text) = sheet::text_of(&Content::Bytes(data.into())) else { return };
    for cell in text.split(['\n', ';']) {
        assert!(sheet::number(cell).is_none_or(f64::is_finite), "a number is not finite");
        if let Ok(due) = cell.parse::<Deadline>() {
            let stored = serde_json::to_string(&due).unwrap();
            assert_eq!(serde_json::from_str(&stored).ok(), Some(due), "the service would lose a deadline");
        }
    }
    if let Ok(worksheet) = Worksheet::parse(&text, Column { asked: None, title: Some("Sums") }) {
        worksheet.fill(&vec![None; worksheet.roster.people.len()]).unwrap();
    }
    let folder = folder_of([("sheet.csv", data)]);
    let path = folder.path().join("sheet.csv");
    adjust_marks(&path);
    let values = Values { best: Some(path), allows_zero: false, ..Values::of_points(Objective::Min) };
    let cases = ["1", "a/02"].map(Arc::from);
    if let Ok(best) = BestFile::of(&values, cases.iter()).unwrap().read() {
        assert!(cases.iter().filter_map(|case| best.of(case)).all(f64::is_finite));
    }
}

fn adjust_marks(path: &Path) {
    let manual = vec![ManualGroup { name: "style".to_owned(), points: 10.0 }];
    let rules = Rules { manual, due: "2027-03-01T00:00Z".parse().ok(), ..Rules::default() };
    let all = Adjustments::read(path, &rules).and_then(|all| all.for_rows(&["Ann B", "bo"], None));
    for adjustment in all.unwrap_or_default() {
        let stored = serde_json::to_string(&adjustment).unwrap();
        assert_eq!(serde_json::from_str::<Adjustment>(&stored).unwrap(), adjustment);
        let sent = Sent::Late { days: Some(2) };
        let work = WorkResult { score: Some(50.0), max_score: 100.0, sent, is_absent: false };
        assert!(rules.mark(work, &adjustment).score.is_none_or(f64::is_finite));
    }
}

/// Blocks are set apart by `~`. One that has parts is a header, and gets the checksum that a mutation would never find.
fn tar_of(data: &[u8]) -> Vec<u8> {
    let block = |piece: &[u8]| {
        let mut header = tar::Header::new_gnu();
        let mut put = |offset: usize, bytes: &[u8]| {
            header.as_mut_bytes()[offset..].iter_mut().zip(bytes).for_each(|(old, new)| *old = *new);
        };
        if piece.contains(&b'|') {
            // The parts are the name, the size, the kind with any link's target, the format, and a sparse file's map and size.
            [0, 124, 156, 257, 386, 483]
                .into_iter()
                .zip(parts::<6>(piece))
                .for_each(|(at, part)| put(at, part));
            header.set_cksum();
        } else {
            put(0, &[0; 512]);
            put(0, piece);
        }
        *header.as_bytes()
    };
    data.split(|&byte| byte == b'~').flat_map(block).collect()
}

pub fn tars(data: &[u8]) {
    let tar = tar_of(data);
    // A sparse file may unpack to all that a student is allowed, which takes too long here.
    match Tarball::read(&mut &tar[..], MIB, &|_| true) {
        Ok(listed) => {
            for item in &listed.items {
                assert_eq!(listed.tarball.file(item.index).unwrap().len(), item.size, "a file is cut short");
            }
        }
        Err(error) if error.to_string().starts_with("it holds more") => return,
        Err(_) => {}
    }
    let mut gzipped = GzEncoder::new(Vec::new(), Compression::none());
    gzipped.write_all(&tar).unwrap();
    for bytes in [gzipped.finish().unwrap(), tar] {
        let gathered = Bundle::gather(vec![Entry::uploaded("a.tar".to_owned(), &bytes)], 100, &|_| false);
        assert!(
            !matches!(gathered, Err(BundleError::Judge(_))),
            "the sender's fault is taken for the judge's"
        );
        for file in gathered.unwrap_or_default().files {
            assert!(
                file.name.split('/').all(|part| !matches!(part, "" | "." | "..")),
                "a name leads outside"
            );
            assert!(!matches!(file.open(MIB), Err(BundleError::Judge(_))), "a listed file cannot be read");
        }
    }
}

/// The input is a submission's files. Those that have a driver's name are the teacher's.
pub fn sources(data: &[u8]) {
    const DRIVERS: [&str; 4] = ["driver.c", "driver.cpp", "Driver.java", "driver.py"];
    let whole = text(data);
    for name in ["a.c", "a.cpp", "a.java", "a.kt", "a.go", "a.rs", "a.py", "a.js", "a.rb"] {
        is_entry_point(name.as_ref(), &whole);
    }
    java_package(&whole);
    for header in leading_headers(data) {
        assert!(whole.contains(&format!("<{header}>")), "a source gets a header that it does not include");
    }
    assert!(leading_headers(&[b"#define A\n", data].concat()).is_empty(), "a header is moved above a macro");
    let mut files = BTreeMap::from_iter(named_files(data));
    // A bundle has no such names.
    files.retain(|name, _| name.split('/').all(|part| !part.is_empty() && !part.starts_with('.')));
    files.retain(|name, _| name.matches('/').count() < MAX_DEPTH);
    let drivers = Vec::from_iter(DRIVERS.into_iter().filter_map(|name| Some((name, files.remove(name)?))));
    let support = (!drivers.is_empty()).then(|| folder_of(drivers));
    let mut problem = Problem::default();
    problem.program.support = support.as_ref().map(|folder| folder.path().into());
    let files = files.iter().map(|(name, bytes)| Entry::uploaded(format!("ann/{name}"), bytes)).collect();
    let read = SourceReader::new(&problem).read(&Bundle { files, folders: Vec::new() });
    let is_judges_fault = matches!(read, Err(BuildError::Run(_))) && support.is_none();
    assert!(!is_judges_fault, "the sender's fault is taken for the judge's");
}
