//! Opens the suite's cases as programs should see them, and takes their digests.

use std::io;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, OnceLock};

use anyhow::{Context, bail, ensure};

use super::Setup;
use crate::check::{Expected, JuryFile, Pass, Task};
use crate::content::{Content, NamedContent, digest_of};
use crate::model::{Case, CaseFile, CaseId, Digest, Shard, SharedSort, Stop, SuiteRecord};
use crate::parallel;
use crate::problem::identity::{self, CasePart};
use crate::problem::{CaseSpec, Mode, NamedFile, Problem};
use crate::suite::{Parts, PlacedFile, Suite};

pub struct Cases<'a> {
    problem: &'a Problem,
    shard: Option<Shard>,
    suite: &'a Suite,
    /// Each case has a digest, if the run takes them.
    digests: Vec<OnceLock<Digest>>,
}

pub struct OpenCase {
    pub name: Arc<str>,
    pub input: Content,
    /// The path is known only if the file on the disk holds these very bytes.
    pub(super) input_path: Option<PathBuf>,
    pub(super) input_extensions: String,
    pub answer: Option<Content>,
    pub was_cleaned: bool,
    pub(super) spec: Option<Arc<CaseSpec>>,
    pub(super) files: Vec<NamedContent>,
    pub(super) expected: Expected,
    /// This says why the built-in problem's solvers could not read the input, once that has been asked.
    pub parse_error: OnceLock<Option<String>>,
}

struct Files {
    input: Content,
    answer: Option<Content>,
    given: Vec<NamedContent>,
    expected: Expected,
}

impl OpenCase {
    pub fn task(&self) -> Task<'_> {
        static NO_SPEC: LazyLock<CaseSpec> = LazyLock::new(CaseSpec::default);
        Task {
            input: JuryFile { content: &self.input, path: self.input_path.as_deref() },
            input_extensions: &self.input_extensions,
            answer: self.answer.as_ref(),
            spec: self.spec.as_deref().unwrap_or_else(|| &NO_SPEC),
            files: &self.files,
            expected: &self.expected,
            pass: Pass::Only,
        }
    }
}

impl<'a> Cases<'a> {
    pub fn new(Setup { problem, options, suite }: Setup<'a>) -> Self {
        let count = if options.digests { suite.cases.len() } else { 0 };
        Self { problem, shard: options.selection.shard, suite, digests: vec![OnceLock::new(); count] }
    }

    pub fn open(&self, id: CaseId) -> anyhow::Result<OpenCase> {
        let (open, case) = (self.open_with_or_without_answer(id)?, &self.suite.cases[id]);
        ensure!(
            open.answer.is_some()
                || !self.problem.needs_answers()
                || self.suite.parts(case).is_some_and(Parts::expects_more),
            "{} has no answer file; add one or remove the input, or give --objective if outputs are better or worse",
            self.suite.path_of_case(case).display()
        );
        Ok(open)
    }

    pub fn open_with_or_without_answer(&self, id: CaseId) -> anyhow::Result<OpenCase> {
        let case = &self.suite.cases[id];
        let parts = self.suite.parts(case);
        let fault = || self.suite.faults.get(&case.name).map(|fault| &fault.message);
        if let Some(mistake) = parts.and_then(|parts| parts.mistake.as_ref()).or_else(fault) {
            bail!("{mistake}");
        }
        let files = self.read(case)?;
        let path = || self.suite.path_of_case(case);
        let unreadable = || format!("cannot read {}", path().display());
        if let Some(known) = self.digests.get(id.0) {
            let digest = self.digest_of(case, &files).with_context(unreadable)?;
            ensure!(
                *known.get_or_init(|| digest) == digest,
                "{} or its answer changed while it was being judged; judge it again",
                path().display()
            );
        }
        let mut open = self.prepared(case, files).with_context(unreadable)?;
        let is_on_disk = self.problem.check.has_programs()
            && case.input.is_some()
            && !open.was_cleaned
            && !self.suite.is_archive();
        open.input_path = is_on_disk.then(|| std::path::absolute(path()).ok()).flatten();
        open.input_extensions = case.input.map_or("", |file| self.suite.extensions_of(file)).to_owned();
        Ok(open)
    }

    fn prepared(
        &self,
        case: &Case,
        Files { input, answer, mut given, expected }: Files,
    ) -> io::Result<OpenCase> {
        let mut open = Self::unchanged(self.suite.spec(case), case.name.clone(), input)?;
        let has_line = open.task().spec.line.is_some();
        // A program that packs or encodes its input makes other bytes of a cleaned one.
        let keeps_bytes = Task { answer: answer.as_ref(), ..open.task() }.has_binary_answer();
        if !self.problem.raw_input && !keeps_bytes {
            // A line's program reads files, where a missing last line break may be the point of the case.
            let clean = |input: &mut Content| {
                if has_line { input.convert(Content::cleaned) } else { self.clean(input) }
            };
            open.was_cleaned = clean(&mut open.input)?;
            let placed = self.suite.parts(case).into_iter().flat_map(Parts::given);
            for (file, _) in given.iter_mut().zip(placed).filter(|(_, placed)| placed.is_input) {
                open.was_cleaned |= clean(&mut file.content)?;
            }
        }
        if let Some(answer) = answer {
            self.set_answer(&mut open, answer)?;
        }
        open.files.extend(given);
        Ok(OpenCase { expected, ..open })
    }

    /// Opens an input that is in no suite. It gets the last listed case's spec, which is the likeliest to allow the most.
    pub fn of_input(&self, name: Arc<str>, input: Content) -> io::Result<OpenCase> {
        self.with_spec(self.problem.cases.listed().last().map(|case| &case.spec), name, input)
    }

    pub fn with_spec(
        &self,
        spec: Option<&Arc<CaseSpec>>,
        name: Arc<str>,
        mut input: Content,
    ) -> io::Result<OpenCase> {
        let was_cleaned = !self.problem.raw_input && self.clean(&mut input)?;
        Ok(OpenCase { was_cleaned, ..Self::unchanged(spec, name, input)? })
    }

    fn unchanged(spec: Option<&Arc<CaseSpec>>, name: Arc<str>, input: Content) -> io::Result<OpenCase> {
        let open = |file: &NamedFile| {
            Ok(NamedContent { name: file.name.clone(), content: Content::open(&file.path)? })
        };
        Ok(OpenCase {
            name,
            input,
            input_path: None,
            input_extensions: String::new(),
            answer: None,
            was_cleaned: false,
            spec: spec.cloned(),
            files: spec.iter().flat_map(|spec| &spec.files).map(open).collect::<io::Result<_>>()?,
            expected: Expected::default(),
            parse_error: OnceLock::new(),
        })
    }

    /// The built-in comparisons read an answer in their own ways. The problem's own programs get clean text.
    pub fn set_answer(&self, case: &mut OpenCase, mut answer: Content) -> io::Result<()> {
        if self.problem.check.has_programs() {
            self.clean(&mut answer)?;
        }
        case.answer = Some(answer);
        Ok(())
    }

    /// Returns whether cleaning changed anything.
    fn clean(&self, content: &mut Content) -> io::Result<bool> {
        // Where an output must match byte for byte, so may a last line that it repeats.
        let ends_lines = self.problem.check.has_programs() || self.problem.check.rule.mode != Mode::Exact;
        Ok(content.convert(Content::cleaned)?
            | (ends_lines && content.convert(Content::with_final_newline)?))
    }

    pub fn known_digest(&self, id: CaseId) -> Option<Digest> {
        self.digests.get(id.0)?.get().copied()
    }

    /// Returns a key that covers all of a case that its result depends on, if its digest is known.
    pub fn cache_key(&self, id: CaseId) -> Option<Digest> {
        let case = &self.suite.cases[id];
        let messages = self.suite.spec(case).map(|spec| &spec.expected_messages);
        Some(Digest::cache_key(&(self.known_digest(id)?, &case.name, messages)))
    }

    /// Takes the digests of the cases that have not been opened.
    pub fn digest_all(&self, stop: Stop<'_>) {
        parallel::for_each_index(self.digests.len(), &|index| {
            let (known, case) = (&self.digests[index], &self.suite.cases[index]);
            if known.get().is_none()
                && let Some(digest) = self.digest(case, stop)
            {
                let _ = known.set(digest);
            }
        });
    }

    pub fn record(&self, check_digest: Digest, stop: Stop<'_>) -> SuiteRecord {
        self.digest_all(stop);
        let Suite { cases, other_shards, groups, .. } = self.suite;
        let case_digests: Vec<_> = self.suite.ids().map(|id| self.known_digest(id)).collect();
        let others: Vec<_> = parallel::map(other_shards, |case| self.digest(case, stop));
        let case = |index: usize| match index.checked_sub(cases.len()) {
            Some(index) => (&other_shards[index].name, others[index]),
            None => (&cases[index].name, case_digests[index]),
        };
        let mut all = Vec::from_iter(0..cases.len() + others.len());
        all.sort_unstable_by_key(|&index| case(index).0);
        let part = |&index: &usize| {
            let (name, digest) = case(index);
            [name.as_bytes(), &digest.map(Digest::bytes).unwrap_or_default()].concat()
        };
        let hidden = cases.iter().filter(|case| self.suite.spec(case).is_some_and(|spec| spec.is_hidden));
        let mut hidden: Vec<_> = hidden.map(|case| case.name.clone()).collect();
        hidden.order();
        SuiteRecord {
            digest: Digest::of(all.iter().map(part)),
            check_digest,
            shard: self.shard,
            cases: all.len(),
            case_digests,
            groups: groups.clone(),
            hidden,
        }
    }

    fn digest(&self, case: &Case, stop: Stop<'_>) -> Option<Digest> {
        self.digest_of(case, &(!stop()).then(|| self.read(case).ok())??).ok()
    }

    fn digest_of(&self, case: &Case, files: &Files) -> io::Result<Digest> {
        let (input, answer) =
            (files.input.digest()?, files.answer.as_ref().map(Content::digest).transpose()?);
        let spec = self.suite.spec(case).map(|spec| digest_of_parts(spec, files)).transpose()?;
        Ok(Digest::of([input].into_iter().chain(answer).chain(spec).map(Digest::bytes)))
    }

    fn read(&self, case: &Case) -> anyhow::Result<Files> {
        let open = |file: Option<CaseFile>| {
            file.map(|file| self.suite.open(file).with_context(|| self.unreadable(file))).transpose()
        };
        let named = |placed: &PlacedFile| {
            anyhow::Ok(NamedContent {
                name: placed.name.clone(),
                content: open(placed.file)?.unwrap_or_default(),
            })
        };
        let parts = self.suite.parts(case).into_iter();
        Ok(Files {
            input: open(case.input)?.unwrap_or_default(),
            answer: open(case.answer)?,
            given: parts.clone().flat_map(Parts::given).map(named).collect::<Result<_, _>>()?,
            expected: Expected {
                errors: open(parts.clone().find_map(|parts| parts.errors))?,
                files: parts.flat_map(|parts| &parts.written).map(named).collect::<Result<_, _>>()?,
            },
        })
    }

    fn unreadable(&self, file: CaseFile) -> String {
        format!("cannot read {}", self.suite.path_of(file).display())
    }
}

fn digest_of_parts(spec: &CaseSpec, Files { given, expected, .. }: &Files) -> io::Result<Digest> {
    let listed = spec.files.iter().map(|file| digest_of(&file.path));
    let of_spec = identity::of_case_spec(spec, &listed.collect::<io::Result<Vec<_>>>()?);
    let given = given.iter().map(|file| (CasePart::Given(&file.name), &file.content));
    let errors = expected.errors.iter().map(|content| (CasePart::Errors, content));
    let written = expected.files.iter().map(|file| (CasePart::Written(&file.name), &file.content));
    given.chain(errors).chain(written).try_fold(of_spec, |earlier, (part, content)| {
        Ok(identity::with_case_part(earlier, part, content.digest()?))
    })
}
