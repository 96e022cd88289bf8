//! Pairs inputs with answers. It refuses to guess, and accounts for every file that could be half a case.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::bail;
use unicode_normalization::UnicodeNormalization;

use super::layout::{Layout, Reading, Side, hints_at_a_case};
use super::{Listed, some_files};
use crate::bundle::litter::is_other_work;
use crate::model::escaped;

/// The files are indexes into the listing.
pub struct Pair {
    pub name: Vec<u8>,
    pub input: usize,
    pub answer: Option<usize>,
}

pub struct Found {
    /// Sorted by name.
    pub pairs: Vec<Pair>,
    /// The names of the cases that have only an answer.
    pub lone_answers: Vec<Vec<u8>>,
    pub notes: Vec<String>,
}

struct Candidate {
    file: usize,
    reading: Reading,
}

type Match<'a> = [&'a Candidate; 2];

pub(super) fn pair(files: &[Listed], layout: &Layout) -> anyhow::Result<Found> {
    let readings = |(file, listed): (usize, &Listed)| {
        layout.readings(&listed.path).into_iter().map(move |reading| Candidate { file, reading })
    };
    let candidates: Vec<Candidate> = files.iter().enumerate().flat_map(readings).collect();
    let mut pairing = Pairing { files, matches: Vec::new(), passed_over: Vec::new() };
    // Names that are spelled alike pair first, so that `a.in` and `A.in` each keep their own answer.
    let unmatched = pairing.match_by(candidates.iter().collect(), |name| name.into())?;
    let mut unmatched = pairing.match_by(unmatched, folded)?;
    unmatched.retain(|candidate| !is_other_work(&files[candidate.file].path));
    pairing.refuse_rivals()?;

    let pair =
        |input: &Candidate, answer| Pair { name: input.reading.name.clone(), input: input.file, answer };
    let matched = pairing.matches.iter().map(|[input, answer]| pair(input, Some(answer.file)));
    let mut pairs: Vec<Pair> =
        matched.chain(pairing.lone_inputs(&unmatched).into_iter().map(|input| pair(input, None))).collect();
    let order = |pair: &Pair| (pair.answer.is_none(), &files[pair.input].path);
    pairs.sort_by(|a, b| (&a.name, order(a)).cmp(&(&b.name, order(b))));
    // A lone input with another case's name is a stray, and is left to the notes.
    pairs.dedup_by(|later, first| later.name == first.name);
    let used = pairs.iter().flat_map(|pair| pair.answer.into_iter().chain([pair.input]));
    let is_used = pairing.mark(used.chain(pairing.passed_over.iter().copied()));
    Ok(Found {
        notes: pairing.notes(&is_used, &unmatched),
        lone_answers: pairing.lone_answers(&is_used, &unmatched),
        pairs,
    })
}

struct Pairing<'a> {
    files: &'a [Listed],
    matches: Vec<Match<'a>>,
    /// Each `.out` that has a `.ans` beside it.
    passed_over: Vec<usize>,
}

impl<'a> Pairing<'a> {
    /// Matches the candidates of a family that have the same key, and gives back the others.
    fn match_by(
        &mut self,
        candidates: Vec<&'a Candidate>,
        key: fn(&[u8]) -> Cow<'_, [u8]>,
    ) -> anyhow::Result<Vec<&'a Candidate>> {
        let mut keyed: Vec<_> = candidates
            .into_iter()
            .map(|candidate| ((candidate.reading.family, key(&candidate.reading.name)), candidate))
            .collect();
        keyed.sort_unstable_by(|a, b| {
            (&a.0, &self.files[a.1.file].path).cmp(&(&b.0, &self.files[b.1.file].path))
        });
        let mut unmatched = Vec::new();
        for alike in keyed.chunk_by(|a, b| a.0 == b.0) {
            let (inputs, mut answers): (Vec<&Candidate>, Vec<&Candidate>) = alike
                .iter()
                .map(|(_, candidate)| *candidate)
                .partition(|candidate| candidate.reading.side == Side::Input);
            if !inputs.is_empty()
                && answers.len() > 1
                && answers.iter().any(|answer| answer.reading.pattern().contains(".ans"))
            {
                self.passed_over
                    .extend(answers.extract_if(.., |answer| is_out(answer)).map(|answer| answer.file));
            }
            match (&inputs[..], &answers[..]) {
                (&[input], &[answer]) => self.matches.push([input, answer]),
                ([], _) | (_, []) => unmatched.extend(inputs.iter().chain(&answers)),
                _ => {
                    return two_readings(
                        self.files,
                        [inputs[0], answers[0]],
                        [inputs[inputs.len() - 1], answers[answers.len() - 1]],
                    );
                }
            }
        }
        Ok(unmatched)
    }

    /// Fails if two matches share a file or a name.
    fn refuse_rivals(&mut self) -> anyhow::Result<()> {
        let files = self.files;
        self.matches.sort_by_key(|[input, _]| (&input.reading.name, &files[input.file].path));
        let mut owners: Vec<Option<Match<'_>>> = vec![None; files.len()];
        let mut previous: Option<Match<'_>> = None;
        for &found in &self.matches {
            let namesake =
                previous.replace(found).filter(|before| before[0].reading.name == found[0].reading.name);
            let rival = found.iter().find_map(|candidate| owners[candidate.file].replace(found));
            if let Some(other) = rival.or(namesake) {
                return two_readings(files, other, found);
            }
        }
        Ok(())
    }

    /// An input without an answer is still a case if it is named as the others are.
    fn lone_inputs(&self, unmatched: &[&'a Candidate]) -> Vec<&'a Candidate> {
        let families: BTreeSet<usize> = self.matches.iter().map(|[input, _]| input.reading.family).collect();
        let is_taken = self.mark(
            self.matches
                .iter()
                .flatten()
                .map(|candidate| candidate.file)
                .chain(self.passed_over.iter().copied()),
        );
        let is_case = |Candidate { file, reading }: &&Candidate| {
            let is_likely = reading.is_sure || families.is_empty() || families.contains(&reading.family);
            let mut name = self.files[*file].path.iter().rev().take_while(|&&byte| byte != b'/');
            reading.side == Side::Input
                && !is_taken[*file]
                && is_likely
                && (!reading.has_no_mark() || name.all(u8::is_ascii_digit))
        };
        let mut lone: Vec<&Candidate> = unmatched.iter().copied().filter(is_case).collect();
        // Of a file's readings, that of a layout in use is kept, or else that of two folders.
        lone.sort_by_key(|Candidate { file, reading }| {
            (*file, !families.contains(&reading.family), Reverse(reading.family))
        });
        lone.dedup_by_key(|candidate| candidate.file);
        lone
    }

    /// Only in a layout that the suite uses, or the plain one: any other may be a stray.
    fn lone_answers(&self, is_used: &[bool], unmatched: &[&Candidate]) -> Vec<Vec<u8>> {
        let families: BTreeSet<usize> = self.matches.iter().map(|[input, _]| input.reading.family).collect();
        let is_lone = |Candidate { file, reading }: &Candidate| {
            reading.side == Side::Answer
                && !is_used[*file]
                && (reading.is_sure || families.contains(&reading.family))
        };
        let names: BTreeSet<_> = unmatched
            .iter()
            .filter(|candidate| is_lone(candidate))
            .map(|candidate| &candidate.reading.name)
            .collect();
        names.into_iter().cloned().collect()
    }

    fn notes(&self, is_used: &[bool], unmatched: &[&Candidate]) -> Vec<String> {
        let is_marked = self.mark(
            unmatched
                .iter()
                .filter(|candidate| !candidate.reading.has_no_mark())
                .map(|candidate| candidate.file),
        );
        let is_half =
            |&file: &usize| !is_used[file] && (is_marked[file] || hints_at_a_case(&self.files[file].path));
        let doubted =
            self.matches.iter().filter(|[_, answer]| !self.passed_over.is_empty() && is_out(answer));
        let notes: [(&str, Vec<usize>); 2] = [
            (
                "not judged, though each may be part of a case",
                (0..self.files.len()).filter(is_half).collect(),
            ),
            (
                "taken as answers for want of a .ans, though other .out files here are a program's output",
                doubted.map(|[_, answer]| answer.file).collect(),
            ),
        ];
        let note = |(text, files): (&str, Vec<usize>)| {
            format!("{text}: {}", some_files(files.into_iter().map(|file| &self.files[file])))
        };
        notes.into_iter().filter(|(_, files)| !files.is_empty()).map(note).collect()
    }

    /// Says for each file whether it is among these.
    fn mark(&self, files: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut is_among = vec![false; self.files.len()];
        files.for_each(|file| is_among[file] = true);
        is_among
    }
}

fn is_out(answer: &Candidate) -> bool {
    answer.reading.pattern().contains(".out")
}

/// Without letter case and Unicode form.
fn folded(name: &[u8]) -> Cow<'_, [u8]> {
    match str::from_utf8(name) {
        Ok(text) => text.to_lowercase().nfc().collect::<String>().into_bytes().into(),
        Err(_) => name.to_ascii_lowercase().into(),
    }
}

fn two_readings<T>(files: &[Listed], first: Match<'_>, second: Match<'_>) -> anyhow::Result<T> {
    let patterns = |found: Match<'_>| found.map(|candidate| candidate.reading.pattern());
    let can_choose = patterns(first) != patterns(second);
    let reading = |found: Match<'_>| {
        let ([input, answer], [input_pattern, answer_pattern]) =
            (found.map(|candidate| escaped(&files[candidate.file].path)), patterns(found));
        let options = format!(": --input-pattern '{input_pattern}' --answer-pattern '{answer_pattern}'");
        format!("\n  {input} with {answer}{}", if can_choose { &options } else { "" })
    };
    let mend = if can_choose {
        "choose with the options shown, or with [layout] in config.toml"
    } else {
        "rename or remove one of the files"
    };
    bail!(
        "the case {} can be read in two ways; {mend}{}{}",
        escaped(&first[0].reading.name),
        reading(first),
        reading(second)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each case as `name=input+answer`, and then the notes.
    fn found(paths: &str, layout: &Layout) -> anyhow::Result<String> {
        let files: Vec<Listed> =
            paths.split(' ').map(|path| Listed { path: path.into(), entry: None }).collect();
        let Found { pairs, notes, .. } = pair(&files, layout)?;
        let path = |file: usize| escaped(&files[file].path);
        let case = |pair: &Pair| {
            format!(
                "{}={}+{}",
                escaped(&pair.name),
                path(pair.input),
                pair.answer.map(path).unwrap_or_default()
            )
        };
        let note = |note: &String| format!("({})", note.rsplit(": ").next().unwrap());
        Ok(pairs.iter().map(case).chain(notes.iter().map(note)).collect::<Vec<_>>().join(" "))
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
            ("e\u{301}.in é.out", "e\u{301}=e\u{301}.in+é.out"),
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
