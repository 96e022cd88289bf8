//! Pairs inputs with answers. It refuses to guess, and accounts for every file that could be half a case.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use anyhow::anyhow;
use bumpalo::Bump;
use unicode_normalization::UnicodeNormalization;

use super::layout::{Reading, Role, Side, hints_at_a_case};
use super::{Files, Parts, some_files};
use crate::bundle::ignored::is_source_or_document;
use crate::bundle::names::readable_and_distinct;
use crate::model::{Case, CaseFile, SharedSort, escaped};
use crate::problem::Layout;

#[derive(Default)]
pub struct Found {
    pub cases: Vec<Case>,
    /// These cases have an answer and no input.
    pub lone_answers: Vec<Arc<str>>,
    pub notes: Vec<String>,
    /// Only a case with more than an input and an answer is here, by its name.
    pub parts: HashMap<Arc<str>, Parts>,
}

/// A candidate is one reading of a file.
struct Candidate<'a> {
    name: &'a [u8],
    file: CaseFile,
    role: Role,
}

type Match<'a> = [&'a Candidate<'a>; 2];

impl Candidate<'_> {
    fn index(&self) -> usize {
        self.file.0 as usize
    }
}

pub fn pair(files: &Files, layout: &Layout) -> anyhow::Result<Found> {
    let (made_names, mut candidates) = (Bump::new(), Vec::new());
    for (path, file) in files.iter().zip((0..).map(CaseFile)) {
        candidates.extend(layout.readings(path).into_iter().map(|Reading { name, role }| {
            let is_prefix = path.starts_with(&name);
            let name = if is_prefix { &path[..name.len()] } else { made_names.alloc_slice_copy(&name) };
            Candidate { name, file, role }
        }));
    }
    let mut pairing = Pairing { files, matches: Vec::new(), ignored: Vec::new() };
    // Names that are spelled alike pair first, so that `a.in` and `A.in` each keep their own answer.
    let unmatched = pairing.match_by(candidates.iter().collect(), |name| name.into())?;
    let mut unmatched = pairing.match_by(unmatched, folded)?;
    unmatched.retain(|candidate| !is_source_or_document(&files[candidate.index()]));
    pairing.refuse_conflicts()?;

    let matched = pairing.matches.iter().map(|&[input, answer]| (input, Some(answer)));
    let mut pairs: Vec<_> =
        matched.chain(pairing.lone_inputs(&unmatched).into_iter().map(|input| (input, None))).collect();
    pairs.sort_unstable_by_key(|(input, answer)| (input.name, answer.is_none(), &files[input.index()]));
    // A lone input with another case's name is a stray, and is left to the notes.
    pairs.dedup_by_key(|(input, _)| input.name);
    let used =
        pairs.iter().flat_map(|&(input, answer)| answer.into_iter().chain([input])).map(Candidate::index);
    let is_used = pairing.mark(used.chain(pairing.ignored.iter().copied()));
    let notes = pairing.notes(&is_used, &unmatched);
    let lone_answers = pairing.lone_answers(&is_used, &unmatched);
    drop((pairing, unmatched));
    let names = readable_and_distinct(pairs.iter().map(|(input, _)| input.name));
    let mut cases = Vec::with_capacity(pairs.len());
    for ((input, answer), name) in pairs.into_iter().zip(names) {
        cases.push(Case { name, input: Some(input.file), answer: answer.map(|answer| answer.file) });
    }
    Ok(Found { cases, lone_answers, notes, parts: HashMap::new() })
}

struct Pairing<'a> {
    files: &'a Files,
    matches: Vec<Match<'a>>,
    /// These `.out` files are ignored because each has a `.ans` beside it.
    ignored: Vec<usize>,
}

impl<'a> Pairing<'a> {
    /// Matches the candidates of a family that have the same key, and returns the others.
    fn match_by(
        &mut self,
        mut candidates: Vec<&'a Candidate<'a>>,
        key: fn(&[u8]) -> Cow<'_, [u8]>,
    ) -> anyhow::Result<Vec<&'a Candidate<'a>>> {
        // A family that lacks one side has no match, and most of the readings that fail are of such a family.
        let mut sides = BTreeSet::new();
        sides.extend(candidates.iter().map(|candidate| (candidate.role.family, candidate.role.side)));
        let is_one_sided =
            |family| [Side::Input, Side::Answer].iter().any(|&side| !sides.contains(&(family, side)));
        let mut unmatched: Vec<_> =
            candidates.extract_if(.., |candidate| is_one_sided(candidate.role.family)).collect();
        let key = |candidate: &Candidate<'a>| (candidate.role.family, key(candidate.name));
        let (files, one_sided) = (self.files, unmatched.len());
        let compare = |a: &Candidate<'a>, b: &Candidate<'a>| {
            (key(a), &files[a.index()]).cmp(&(key(b), &files[b.index()]))
        };
        // Sorting by a hash brings equal keys together, and reads each name once and not at every comparison.
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let mut hashed = Vec::from_iter(candidates.into_iter().map(|one| (hasher.hash_one(key(one)), one)));
        hashed.sort_unstable_by_key(|&(hash, candidate)| (hash, candidate.file.0));
        // Different keys can share a hash, so each run of one hash is sorted by key.
        let groups = hashed.chunk_by_mut(|a, b| a.0 == b.0).flat_map(|run| {
            run.order_by(|a, b| compare(a.1, b.1));
            run.chunk_by(|a, b| key(a.1) == key(b.1))
        });
        for alike in groups {
            let (inputs, mut answers): (Vec<&Candidate>, Vec<&Candidate>) =
                alike.iter().map(|&(_, candidate)| candidate).partition(|one| one.role.side == Side::Input);
            let is_ans = |answer: &&Candidate| answer.role.pattern().contains(".ans");
            if !inputs.is_empty() && answers.len() > 1 && answers.iter().any(is_ans) {
                self.ignored.extend(answers.extract_if(.., |answer| is_out(answer)).map(Candidate::index));
            }
            match (&inputs[..], &answers[..]) {
                (&[input], &[answer]) => self.matches.push([input, answer]),
                ([], _) | (_, []) => unmatched.extend(inputs.iter().chain(&answers)),
                _ => {
                    let last = [inputs[inputs.len() - 1], answers[answers.len() - 1]];
                    return Err(ambiguity(files, [inputs[0], answers[0]], last));
                }
            }
        }
        unmatched[one_sided..].order_by(|a, b| compare(a, b));
        Ok(unmatched)
    }

    /// Fails if two matches share a file or a name.
    fn refuse_conflicts(&mut self) -> anyhow::Result<()> {
        let files = self.files;
        self.matches.sort_by_cached_key(|[input, _]| (input.name, &files[input.index()], input.role.family));
        let mut owners: Vec<Option<&Match<'_>>> = vec![None; files.len()];
        let mut previous: Option<&Match<'_>> = None;
        for found in &self.matches {
            let same_name = previous.replace(found).filter(|before| before[0].name == found[0].name);
            let same_file = found.iter().find_map(|candidate| owners[candidate.index()].replace(found));
            if let Some(other) = same_file.or(same_name) {
                return Err(ambiguity(files, *other, *found));
            }
        }
        Ok(())
    }

    fn families(&self) -> BTreeSet<u8> {
        let mut families = BTreeSet::new();
        families.extend(self.matches.iter().map(|[input, _]| input.role.family));
        families
    }

    /// An input without an answer is still a case if it is named as the others are.
    fn lone_inputs(&self, unmatched: &[&'a Candidate<'a>]) -> Vec<&'a Candidate<'a>> {
        let families = self.families();
        let matched = self.matches.iter().flatten().map(|candidate| candidate.index());
        let is_taken = self.mark(matched.chain(self.ignored.iter().copied()));
        let is_case = |candidate @ Candidate { role, .. }: &&Candidate| {
            let is_likely = role.is_sure || families.is_empty() || families.contains(&role.family);
            let mut name = self.files[candidate.index()].iter().rev().take_while(|&&byte| byte != b'/');
            role.side == Side::Input
                && !is_taken[candidate.index()]
                && is_likely
                && (!role.has_no_mark() || name.all(u8::is_ascii_digit))
        };
        let mut lone: Vec<&Candidate> = unmatched.iter().copied().filter(is_case).collect();
        // Of a file's readings, that of a layout in use is kept, or else that of two folders.
        lone.order_by_key(|Candidate { file, role, .. }| {
            (file.0, !families.contains(&role.family), Reverse(role.family))
        });
        lone.dedup_by_key(|candidate| candidate.index());
        lone
    }

    /// Lists the answers without an input, in the plain layout or one in use. Any other may be a stray.
    fn lone_answers(&self, is_used: &[bool], unmatched: &[&Candidate]) -> Vec<Arc<str>> {
        let families = self.families();
        let is_lone = |candidate @ Candidate { role, .. }: &Candidate| {
            role.side == Side::Answer
                && !is_used[candidate.index()]
                && (role.is_sure || families.contains(&role.family))
        };
        let names: BTreeSet<_> =
            unmatched.iter().filter(|candidate| is_lone(candidate)).map(|candidate| candidate.name).collect();
        readable_and_distinct(names.iter().copied())
    }

    fn notes(&self, is_used: &[bool], unmatched: &[&Candidate]) -> Vec<String> {
        let marked = unmatched.iter().filter(|candidate| !candidate.role.has_no_mark());
        let is_marked = self.mark(marked.map(|candidate| candidate.index()));
        let is_half =
            |&file: &usize| !is_used[file] && (is_marked[file] || hints_at_a_case(&self.files[file]));
        let doubted = self.matches.iter().filter(|[_, answer]| !self.ignored.is_empty() && is_out(answer));
        let note = |text: &str, files: Vec<usize>| {
            let paths = files.iter().map(|&file| &self.files[file]);
            (!files.is_empty()).then(|| format!("{text}: {}", some_files(paths)))
        };
        let halves = (0..self.files.len()).filter(is_half).collect();
        let unjudged = note("not judged, though each may be part of a case", halves);
        let doubtful = note(
            "taken as answers since there is no .ans, though other .out files here are a program's output",
            doubted.map(|[_, answer]| answer.index()).collect(),
        );
        unjudged.into_iter().chain(doubtful).collect()
    }

    /// Returns, for each file of the suite, whether it is among `files`.
    fn mark(&self, files: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut is_among = vec![false; self.files.len()];
        files.for_each(|file| is_among[file] = true);
        is_among
    }
}

fn is_out(answer: &Candidate) -> bool {
    answer.role.pattern().contains(".out")
}

/// Folds a name's letter case and Unicode form.
pub fn folded(name: &[u8]) -> Cow<'_, [u8]> {
    match str::from_utf8(name) {
        Ok(text) => text.to_lowercase().nfc().collect::<String>().into_bytes().into(),
        Err(_) => name.to_ascii_lowercase().into(),
    }
}

fn ambiguity(files: &Files, first: Match<'_>, second: Match<'_>) -> anyhow::Error {
    let patterns = |found: Match<'_>| found.map(|candidate| candidate.role.pattern());
    let can_choose = patterns(first) != patterns(second);
    let reading = |found: Match<'_>| {
        let [input, answer] = found.map(|candidate| escaped(&files[candidate.index()]));
        let [input_pattern, answer_pattern] = patterns(found);
        let options = format!(": --input-pattern '{input_pattern}' --answer-pattern '{answer_pattern}'");
        format!("\n  {input} with {answer}{}", if can_choose { &options } else { "" })
    };
    let fix = if can_choose {
        "choose with the options shown, or with [layout] in config.toml"
    } else {
        "rename or remove one of the files"
    };
    let name = escaped(first[0].name);
    anyhow!("the case {name} can be read in two ways; {fix}{}{}", reading(first), reading(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns each case as `name=input+answer`, and then the notes.
    fn found(paths: &str, layout: &Layout) -> anyhow::Result<String> {
        let mut files = Files::default();
        paths.split(' ').for_each(|path| files.push(path.as_bytes(), None));
        let Found { cases, notes, .. } = pair(&files, layout)?;
        let path = |file: CaseFile| escaped(&files[file.0 as usize]);
        let case = |case: &Case| {
            format!(
                "{}={}+{}",
                case.name,
                path(case.input.unwrap()),
                case.answer.map(path).unwrap_or_default()
            )
        };
        let note = |note: &String| format!("({})", note.rsplit(": ").next().unwrap());
        Ok(cases.iter().map(case).chain(notes.iter().map(note)).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn every_known_layout_is_read_in_any_letter_case_and_any_folder() {
        for (name, input, answer) in [
            ("1", "1.in", "1.out"),
            ("1.x", "1.x.in", "1.x.ans"),
            ("tests/01", "tests/01", "tests/01.a"),
            ("1", "i.1", "o.1"),
            ("test_01", "in/test_01.txt", "out/test_01.txt"),
            ("test_01", "in/test_01", "out/test_01"),
            ("abc1a", "in/abc1a.in", "out/abc1a.out"),
            ("big/1", "in/big/1.in", "out/big/1.in"),
            ("0", "input/input0.txt", "output/output0.txt"),
            ("input/1", "input/1.in", "input/1.out"),
            ("task.3a", "task.in.3a", "task.out.3a"),
            ("task.c", "task.in.c", "task.out.c"),
            ("1", "1.in.txt", "1.out.txt"),
            ("1", "input1.txt", "output1.txt"),
            ("1", "input_1.txt", "output_1.txt"),
            ("7", "7/input.txt", "7/output.txt"),
            ("1", "in_1.txt", "out_1.txt"),
            ("x_validation", "x_validation_input.txt", "x_validation_output.txt"),
            ("test01/task", "test01/task.inp", "test01/task.out"),
        ] {
            for spell in [str::to_owned, str::to_uppercase, |text: &str| format!("a/b/{text}")] {
                let [name, input, answer] = [name, input, answer].map(spell);
                assert_eq!(
                    found(&format!("{answer} {input}"), &Layout::Known).unwrap(),
                    format!("{name}={input}+{answer}")
                );
            }
        }
    }

    #[test]
    fn no_half_of_a_case_is_dropped_in_silence() {
        for (paths, expected) in [
            ("1.in 1.out 2.in 3.out gen.py", "1=1.in+1.out 2=2.in+ (3.out)"),
            ("1.in 1.ans 1.out", "1=1.in+1.ans"),
            ("1.in 1.ans 1.out 2.in 2.out", "1=1.in+1.ans 2=2.in+2.out (2.out)"),
            ("a.in A.in A.out a.out T.INP t.out", "A=A.in+A.out T=T.INP+t.out a=a.in+a.out"),
            ("e\u{301}.in é.out", "é=e\u{301}.in+é.out"),
            ("1.in 1.out input2.txt output2.txt", "1=1.in+1.out 2=input2.txt+output2.txt"),
            (
                "1.in 1.out input.txt 2.in.gz 2.out.gz 3.input",
                "1=1.in+1.out (2.in.gz, 2.out.gz, 3.input and 1 more)",
            ),
            ("01 01.a 02 03.a Makefile", "01=01+01.a 02=02+ (03.a)"),
            ("in/1.txt out/1.txt in/2.txt out/3.txt", "1=in/1.txt+out/1.txt 2=in/2.txt+ (out/3.txt)"),
            ("in/1.in in/2.in", "1=in/1.in+ 2=in/2.in+"),
            ("t02 t02.a t03 secret.zip i.cpp in/gen2.py", "t02=t02+t02.a (secret.zip, t03)"),
            ("1.in 1.out 1", "1=1.in+1.out (1)"),
        ] {
            assert_eq!(found(paths, &Layout::Known).unwrap(), expected);
        }
    }

    #[test]
    fn two_readings_are_both_named_with_options_that_choose_them() {
        for paths in [
            "1.in 1.out input1.txt output1.txt",
            "in/1.in in/1.out out/1.out",
            "in/1.txt out/1.txt ans/1.txt",
            "1.in 1.inp 1.out",
        ] {
            let message = found(paths, &Layout::Known).unwrap_err().to_string();
            assert_eq!(message.lines().count(), 3, "{message}");
            for line in message.lines().skip(1) {
                let words = shlex::split(line).unwrap();
                let chosen =
                    found(paths, &Layout::given(words[4].clone(), words[6].clone()).unwrap()).unwrap();
                assert!(
                    chosen.contains(&format!("={}+{}", words[0], words[2].trim_end_matches(':'))),
                    "{line} gave {chosen}"
                );
            }
        }
    }

    #[test]
    fn patterns_describe_any_other_layout() {
        for (input, answer, paths, expected) in [
            ("q*.txt", "a*.txt", "x/Q1.txt x/a1.txt q2.txt 3.in", "2=q2.txt+ x/1=x/Q1.txt+x/a1.txt (3.in)"),
            ("given/*", "wanted/*.txt", "given/a/1 wanted/a/1.txt", "a/1=given/a/1+wanted/a/1.txt"),
            ("*-q-*", "*-a-*", "p-q-1 p-a-1", "p.1=p-q-1+p-a-1"),
            ("data", "result", "t1/data t1/result", "t1=t1/data+t1/result"),
            ("*", "*.expected", "1 1.expected", "1=1+1.expected"),
        ] {
            assert_eq!(found(paths, &Layout::given(input.into(), answer.into()).unwrap()).unwrap(), expected);
        }
        assert!(Layout::given("*.in".into(), "out".into()).is_err());
    }
}
