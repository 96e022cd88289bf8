//! Classifies a submission as a program, ready outputs, or nothing that can be judged.

use crate::bundle::packing::archive_stem;
use crate::bundle::{Bundle, Entry};
use crate::judge::Setup;
use crate::language::Languages;
use crate::model::{BuildError, Digest, Submitted, first_few};
use crate::program::{Origin, Reading, SourceNote, SourceReader};
use crate::strategy::{Kind, Outputs};
use crate::suite::{Parts, Suite};

/// A submission may hold this many files, besides an input, an answer and an output for each case.
pub const MAX_FILES: usize = 10_000;

#[derive(Clone)]
pub struct Work {
    pub kind: Kind,
    pub has_unused_outputs: bool,
    pub notes: Vec<SourceNote>,
    pub language: Option<String>,
    /// These are the student's own sources, which have this digest.
    pub sources: Vec<Entry>,
    pub text_digest: Option<Digest>,
}

impl From<Kind> for Work {
    fn from(kind: Kind) -> Self {
        let (has_unused_outputs, notes, language, sources, text_digest) = Default::default();
        Self { kind, has_unused_outputs, notes, language, sources, text_digest }
    }
}

impl From<BuildError> for Work {
    fn from(error: BuildError) -> Self {
        Kind::Unusable(error).into()
    }
}

impl Work {
    pub fn is_absent(&self) -> bool {
        matches!(self.kind, Kind::Unusable(BuildError::Missing(_)))
    }
}

pub struct Classifier<'a> {
    pub languages: &'a Languages,
    pub suite: &'a Suite,
    pub submitted: Option<Submitted>,
    /// If set, an empty source is taken for a slip, and is not run.
    pub refuses_blanks: bool,
    reader: SourceReader<'a>,
}

/// Returns the only kind of work that can be judged, if there is just one.
pub fn accepted(Setup { problem, suite, .. }: Setup<'_>, submitted: Option<Submitted>) -> Option<Submitted> {
    let must_run =
        |parts: &Parts| parts.expects_more() || parts.spec.as_ref().is_some_and(|spec| spec.line.is_some());
    let needs_programs = problem.check.is_dialogue()
        || SourceReader::new(problem).shapes_programs()
        || !problem.program.languages.is_empty()
        || suite.any_parts(must_run);
    submitted.or(needs_programs.then_some(Submitted::Programs))
}

impl<'a> Classifier<'a> {
    pub fn new(setup @ Setup { problem, suite, .. }: Setup<'a>, submitted: Option<Submitted>) -> Self {
        let (reader, submitted) = (SourceReader::new(problem), accepted(setup, submitted));
        Self { languages: &problem.languages, suite, submitted, refuses_blanks: false, reader }
    }

    /// A program comes before the outputs beside it, which may be no more than the published answers.
    pub fn classify(&self, entries: Vec<Entry>) -> Work {
        let holds_work = |bundle: &Bundle| self.holds_program(bundle) || self.holds_outputs(bundle);
        let bundle = match Bundle::gather(entries, MAX_FILES + 3 * self.suite.size(), &holds_work) {
            Ok(bundle) => bundle,
            Err(error) => return BuildError::from(error).into(),
        };
        let archives: Vec<&String> =
            bundle.files.iter().map(|file| &file.name).filter(|name| archive_stem(name).is_some()).collect();
        let unopened = (!archives.is_empty()).then(|| {
            format!("left {:.200} unopened, since there is work beside it", first_few(archives.iter()))
        });
        let has_outputs = self.holds_outputs(&bundle);
        let mut work =
            if self.holds_program(&bundle) && !(self.refuses_blanks && self.reader.is_blank(&bundle)) {
                Work { has_unused_outputs: has_outputs, ..self.program(bundle) }
            } else if has_outputs {
                let warning = Outputs::ambiguity(&bundle, self.suite.names()).map(SourceNote::from);
                Work { notes: Vec::from_iter(warning), ..Kind::Outputs(bundle.into()).into() }
            } else {
                return BuildError::Missing(self.why_missing(&bundle)).into();
            };
        work.notes.extend(unopened.map(SourceNote::from));
        work
    }

    fn program(&self, bundle: Bundle) -> Work {
        match self.reader.read(&bundle) {
            Ok(Reading { notes, language, authored }) => Work {
                notes,
                language,
                sources: authored.files,
                text_digest: authored.digest,
                ..Kind::Program(Origin::Submission(bundle.into())).into()
            },
            Err(error) => error.into(),
        }
    }

    pub fn is_source(&self, name: &str) -> bool {
        self.languages.code_name(name).is_some_and(|name| self.languages.of_file(name).is_some())
    }

    fn holds_program(&self, bundle: &Bundle) -> bool {
        self.submitted != Some(Submitted::Outputs)
            && bundle.files.iter().any(|file| self.reader.could_be_work(&file.name))
    }

    fn holds_outputs(&self, bundle: &Bundle) -> bool {
        let is_output =
            |file: &Entry| self.suite.names().case_of(&file.name).is_some_and(|found| found.fit.is_likely());
        self.submitted != Some(Submitted::Programs) && bundle.files.iter().any(is_output)
    }

    fn why_missing(&self, bundle: &Bundle) -> String {
        if bundle.files.is_empty() {
            return "it is empty".to_owned();
        }
        if self.holds_program(bundle) {
            return "its source is empty".to_owned();
        }
        let wanted = match self.submitted {
            None => "no source in a language that docket knows and no output named after a case",
            Some(Submitted::Programs) => "no source in a language that docket knows",
            Some(Submitted::Outputs) => "no output named after a case",
        };
        let shown = |file: &Entry| match file.refusal() {
            Some(why) => format!("{:.60} (which {why})", file.name),
            None => format!("{:.60}", file.name),
        };
        format!("it holds {wanted}, only {}", first_few(bundle.files.iter().map(shown)))
    }
}
