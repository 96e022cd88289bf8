//! Gives the JVM an archive of the classes that it would otherwise load and verify at each start.

use std::ffi::OsString;
use std::path::PathBuf;

use super::demand::Wants;
use super::{IfMissing, Shortcut};
use crate::model::Stop;
use crate::program::Builder;
use crate::program::compile::Compile;
use crate::program::files::SourceFile;

/// The archives have the classes that compiling and running this program need.
const SAMPLE: &str = include_str!("Sample.java");
const ARCHIVE: &str = "classes.jsa";
const JAVAC_SECONDS_SAVED: f64 = 0.25;
/// The archive for programs takes two seconds to make, and saves each start 5 to 30 ms.
const MIN_STARTS: usize = 1000;
/// The arguments are `javac`, `java` and the build's folder.
const DUMP: &str = r#""$0" -d "$2" Sample.java && "$1" -XX:-UsePerfData -Xshare:off -XX:DumpLoadedClassList="$2/list" -cp "$2" Sample &&
    "$1" -XX:-UsePerfData -Xmx128m -Xshare:dump -XX:SharedClassListFile="$2/list" -XX:SharedArchiveFile="$2/classes.jsa""#;

pub struct StartArchive {
    pub option: OsString,
    pub folder: PathBuf,
}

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
            sample(),
            if is_worth_it { IfMissing::Make } else { IfMissing::DoWithout },
            stop,
        )?;
        let option = shared.path_after("-J-XX:SharedArchiveFile=", ARCHIVE);
        Some(Shortcut::with_words(shared, [option]))
    }

    /// Returns an archive for a Java program itself. Only the size of the judging decides whether there is one, so
    /// that all of its programs start alike, whatever the cache holds.
    pub(in crate::program) fn start_archive(
        &self,
        compile: &Compile<'_>,
        stop: Stop<'_>,
    ) -> Option<StartArchive> {
        let (toolchain, mut language) = (compile.toolchain, compile.source.language.clone());
        let is_wanted = self.demand.starts >= MIN_STARTS
            && toolchain.family() == Some("javac")
            && language.run.program() == Some("java");
        let (javac, java) =
            (&toolchain.tools.first().filter(|_| is_wanted)?.1.path, &toolchain.tools.last()?.1.path);
        let words = ["/bin/sh", "-c", DUMP, javac.to_str()?, java.to_str()?, "{build}"];
        language.compile = crate::model::Words(words.map(str::to_owned).into()).try_into().ok()?;
        let shared = self.shared(compile, &language, sample(), IfMissing::Make, stop)?;
        Some(StartArchive {
            option: shared.path_after("-XX:SharedArchiveFile=", ARCHIVE),
            folder: shared.products.clone(),
        })
    }
}

fn sample() -> SourceFile {
    SourceFile::unit("Sample.java".into(), SAMPLE.into())
}
