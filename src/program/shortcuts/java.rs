//! Gives `javac` an archive of the classes that it would otherwise load and verify at each start.
//!
//! Programs themselves get none. It would shift their objects' hash codes, and so the order of a `HashSet` of enums.

use super::demand::Wants;
use super::{IfMissing, Shortcut};
use crate::model::Stop;
use crate::program::Builder;
use crate::program::compile::Compile;
use crate::program::files::SourceFile;

/// The archive has the classes that compiling this program needs.
const SAMPLE: &str = include_str!("Sample.java");
const ARCHIVE: &str = "classes.jsa";
const JAVAC_SECONDS_SAVED: f64 = 0.25;

impl Builder<'_> {
    pub(super) fn with_javac_archive(&self, compile: &Compile<'_>, stop: Stop<'_>) -> Option<Shortcut> {
        let wants = Wants::from(["javac".to_owned()]);
        let is_worth_it =
            self.demand.worth_making(compile.conditions(), &wants, &|_| JAVAC_SECONDS_SAVED, 0.0).is_some();
        let mut language = compile.source.language.clone();
        language.compile =
            language.compile.followed_by(&format!("-J-XX:ArchiveClassesAtExit={{build}}/{ARCHIVE}"));
        let shared = self.shared(
            compile,
            &language,
            SourceFile::unit("Sample.java".into(), SAMPLE.into()),
            if is_worth_it { IfMissing::Make } else { IfMissing::DoWithout },
            stop,
        )?;
        let option = shared.path_after("-J-XX:SharedArchiveFile=", ARCHIVE);
        Some(Shortcut::with_words(shared, [option]))
    }
}
