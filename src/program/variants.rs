//! Builds many small changes of one source.
//!
//! A C++ program spends most of its build on the standard headers, so those at its top are compiled
//! once. `bits/stdc++.h` is slow even then, so the common headers stand in for it where they give the
//! very same program. The flags stay as they are, so that each variant is what a judge would run.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::cache::{self, Build};
use super::compile::Compile;
use super::files::SourceFile;
use super::overlay::{Overlay, text_of};
use super::source::Source;
use super::{Builder, Program, Role};
use crate::bundle::Entry;
use crate::language::Language;
use crate::model::{BuildError, Digest, Limits, SharedSort, Stop, readable};

const ALL_HEADERS: &str = "#include <bits/stdc++.h>";
#[rustfmt::skip]
const COMMON_HEADERS: &[&str] = &[
    "algorithm", "array", "bitset", "cassert", "cctype", "climits", "cmath", "cstdint", "cstdio", "cstdlib", "cstring",
    "deque", "functional", "iomanip", "iostream", "list", "map", "numeric", "queue", "set", "sstream", "stack", "string",
    "tuple", "unordered_map", "unordered_set", "utility", "vector",
];

pub struct Variants<'a> {
    builder: &'a Builder<'a>,
    source: Source<'a>,
    /// This copy of the source's language has the flags that bring in the precompiled headers.
    language: Language,
    limits: Limits,
    /// The precompiled headers are in this folder.
    prelude: Option<PathBuf>,
    /// A program that has the teacher's files is built from this, and `source` has only its author's.
    overlay: Option<Overlay<'a>>,
}

pub struct Variant {
    pub program: Program,
    /// The digest covers what the compiler made, or the source if it makes nothing.
    pub code: Digest,
}

pub struct Prepared<'a> {
    pub variants: Variants<'a>,
    pub original: Variant,
}

impl<'a> Variants<'a> {
    /// Prepares to build variants, and also returns the unchanged source, built as they will be.
    pub fn prepare(
        builder: &'a Builder<'a>,
        path: &Path,
        language: Option<&str>,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<Prepared<'a>, BuildError> {
        let path = std::path::absolute(path).context("cannot find it")?;
        let overlay = builder.overlay_at(&path, language)?;
        let source = match &overlay {
            Some(overlay) => own_source(overlay, builder),
            None => builder.source(&path, language, Role::Strategy)?,
        };
        let source = source.context("it is no source in a language that docket knows")?;
        let mut variants =
            Self { builder, language: source.language.clone(), source, limits, prelude: None, overlay };
        let plain = variants.build(None, stop)?;
        // The toolchain is now known to work, so no failure needs a sample to be built.
        variants.language.sample = None;
        let includes = match variants.own_files(false).collect::<Vec<_>>()[..] {
            [file] if variants.overlay.is_none() && variants.language.is_source("a.cpp".as_ref()) => {
                readable(leading_includes(&file.bytes)).replace("#include<", "#include <")
            }
            _ => String::new(),
        };
        let common: String = COMMON_HEADERS.iter().map(|name| format!("#include <{name}>\n")).collect();
        let lighter = includes.contains(ALL_HEADERS).then(|| includes.replace(ALL_HEADERS, &common));
        let language = variants.language.clone();
        let as_written = Some(includes).filter(|text| !text.is_empty());
        for (prelude, must_be_same) in [(lighter, true), (as_written, false)] {
            let precompiled = prelude.and_then(|text| variants.precompile(text, stop));
            let original = precompiled.and_then(|()| variants.build(None, stop).ok());
            match original.filter(|original| !must_be_same || original.code == plain.code) {
                Some(original) => return Ok(Prepared { variants, original }),
                None => (variants.language, variants.prelude) = (language.clone(), None),
            }
        }
        Ok(Prepared { variants, original: plain })
    }

    pub fn language(&self) -> &Language {
        self.source.language
    }

    /// Lists the source's own files. Headers are optional, since
    /// those that merely lie beside a lone file may be anyone's.
    pub fn own_files(&self, with_headers: bool) -> impl Iterator<Item = &SourceFile> {
        let is_own = move |file: &SourceFile| {
            (file.is_unit || (with_headers && self.language.is_header(&file.path)))
                && !self.source.working.contains(&file.path)
        };
        self.source.files.iter().filter(move |file| is_own(file))
    }

    /// Builds the source, with `change` in place of the file that has its path.
    pub fn build(&self, change: Option<&SourceFile>, stop: Stop<'_>) -> Result<Variant, BuildError> {
        let changed = |file: &SourceFile| change.filter(|new| new.path == file.path).unwrap_or(file).clone();
        let mut files = Vec::from_iter(self.source.files.iter().map(changed));
        for file in files.iter_mut().filter(|file| file.is_unit && self.prelude.is_some()) {
            // `bits/stdc++.h` has no include guard, so it would be read again.
            let top = leading_includes(&file.bytes).len();
            for line in file.bytes[..top].split_mut(|&byte| byte == b'\n') {
                let trimmed = line.trim_ascii();
                if trimmed.starts_with(b"#include") && trimmed.ends_with(b"<bits/stdc++.h>") {
                    line.fill(b' ');
                }
            }
        }
        let source = Source {
            class: self.source.class.clone(),
            flags: self.source.flags.clone(),
            is_sanitized: self.source.is_sanitized,
            readable: self.prelude.iter().cloned().collect(),
            entry: self.source.entry.clone(),
            working: self.source.working.clone(),
            data: self.source.data.clone(),
            ..Source::in_memory(&self.language, files)
        };
        let program = match self.overlay.clone() {
            Some(mut overlay) => {
                let name = change.map(|change| change.path.display().to_string()).unwrap_or_default();
                if let Some((file, change)) = overlay.files.get_mut(&name).zip(change) {
                    file.entry = Entry::uploaded(name.clone(), &change.bytes);
                }
                self.builder.overlaid(&overlay, self.limits, stop)?
            }
            None => self.builder.build_from(&source, self.limits, stop)?,
        };
        let products = program
            .build
            .as_ref()
            .filter(|_| program.copy.is_none())
            .map(Build::products)
            .unwrap_or_default();
        let mut made = cache::files_in(&products).unwrap_or_default();
        made.order();
        let made: Result<Vec<_>, _> = made.iter().map(|file| std::fs::read(products.join(file))).collect();
        let made = made.context("cannot read a build")?;
        Ok(Variant { code: if made.is_empty() { source.digest() } else { Digest::of(made) }, program })
    }

    /// Precompiles the headers in `text`. If that fails, the variants are only slower to build.
    fn precompile(&mut self, text: String, stop: Stop<'_>) -> Option<()> {
        let (language, is_confined) = (self.language.clone(), self.builder.is_confined());
        let (flags, is_sanitized) = (self.source.flags.clone(), self.source.is_sanitized);
        let source = &Source { flags, is_sanitized, ..Source::in_memory(&language, Vec::new()) };
        let toolchain = &self.builder.toolchain(&language, stop).ok()?;
        let shortcut = self.builder.precompile(&Compile { source, toolchain, is_confined }, text, stop)?;
        let words = shortcut.words.into_iter().map(|word| word.into_string().ok());
        self.language.flags.0.extend(words.collect::<Option<Vec<_>>>()?);
        self.prelude = Some(shortcut.shared.products.clone());
        Some(())
    }
}

fn own_source<'a>(overlay: &Overlay<'a>, builder: &Builder<'a>) -> Option<Source<'a>> {
    let language = overlay.language?;
    let file = |name: &str| SourceFile {
        is_unit: language.is_source(name.as_ref()),
        ..SourceFile::new(name.into(), text_of(&overlay.files[name].entry).into())
    };
    Some(Source::in_memory(language, overlay.own_code(&builder.reader).map(file).collect()))
}

/// Returns the text up to the last system header that comes before any code.
fn leading_includes(text: &[u8]) -> &[u8] {
    const NOT_CODE: [&[u8]; 4] = [b"//", b"#include<", b"#pragma", b"#define_"];
    let (mut offset, mut end) = (0, 0);
    let mut is_in_comment = false;
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        offset += line.len();
        let bare: Vec<u8> = line.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        if is_in_comment || bare.starts_with(b"/*") {
            is_in_comment = !bare.ends_with(b"*/");
        } else if bare.starts_with(b"#include<") && bare.ends_with(b">") {
            end = offset;
        } else if !bare.is_empty() && !NOT_CODE.iter().any(|start| bare.starts_with(start)) {
            break;
        }
    }
    &text[..end]
}
