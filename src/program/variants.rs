//! Builds many small changes of one source.
//!
//! A C++ program spends most of its build on the standard headers, so those at its top are compiled
//! once. `bits/stdc++.h` is slow even then, so the common headers stand in for it where they give the
//! very same program. The flags stay as they are, so that each variant is what a judge would run.

use std::path::Path;

use anyhow::Context;

use super::cache::{self, Build};
use super::source::{Source, SourceFile};
use super::{Builder, Program, Role, Toolchain};
use crate::language::Language;
use crate::model::{BuildError, Digest, Limits, SharedSort, Stop, readable};

const PRELUDE: &str = "docket-prelude.h";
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
    /// The source's, with the flags that bring in the compiled headers.
    language: Language,
    limits: Limits,
    prelude: Option<Build>,
}

pub struct Variant {
    pub program: Program,
    /// Of what the compiler made, or of the source where it makes nothing.
    pub code: Digest,
}

impl<'a> Variants<'a> {
    /// Also gives the source as it is, built in the same way as its variants will be.
    pub fn new(
        builder: &'a Builder<'a>,
        path: &Path,
        language: Option<&str>,
        limits: Limits,
        stop: Stop<'_>,
    ) -> Result<(Self, Variant), BuildError> {
        let source = builder.source(
            &std::path::absolute(path).context("cannot find it")?,
            language,
            Role::Strategy,
        )?;
        let source = source.context("it is no source in a language that docket knows")?;
        let mut variants = Self { builder, language: source.language.clone(), source, limits, prelude: None };
        let plain = variants.build(None, stop)?;
        // The toolchain is now known to work, so no failure needs a sample to be built.
        variants.language.sample = None;
        let includes = match variants.own_files(false).collect::<Vec<_>>()[..] {
            [(_, _, text)] if variants.language.is_source("a.cpp".as_ref()) => {
                readable(leading_includes(text)).replace("#include<", "#include <")
            }
            _ => String::new(),
        };
        let common: String = COMMON_HEADERS.iter().map(|name| format!("#include <{name}>\n")).collect();
        let lighter = includes.contains(ALL_HEADERS).then(|| includes.replace(ALL_HEADERS, &common));
        let language = variants.language.clone();
        for (prelude, must_be_same) in
            [(lighter, true), (Some(includes).filter(|text| !text.is_empty()), false)]
        {
            let original = prelude
                .and_then(|text| variants.precompile(text, stop))
                .and_then(|()| variants.build(None, stop).ok());
            match original.filter(|original| !must_be_same || original.code == plain.code) {
                Some(original) => return Ok((variants, original)),
                None => (variants.language, variants.prelude) = (language.clone(), None),
            }
        }
        Ok((variants, plain))
    }

    pub fn language(&self) -> &Language {
        self.source.language
    }

    /// Each with its index, for [`Self::build`]. The headers that merely lie beside a lone file may be anyone's.
    pub fn own_files(&self, with_headers: bool) -> impl Iterator<Item = (usize, &Path, &[u8])> {
        let is_own = move |file: &SourceFile| {
            (file.is_unit || (with_headers && self.language.is_header(&file.path)))
                && !self.source.working.contains(&file.path)
        };
        let files = self.source.files.iter().enumerate().filter(move |(_, file)| is_own(file));
        files.map(|(index, file)| (index, &*file.path, &*file.bytes))
    }

    /// With new text for the file at one index.
    pub fn build(&self, change: Option<(usize, Vec<u8>)>, stop: Stop<'_>) -> Result<Variant, BuildError> {
        let mut files = self.source.files.clone();
        if let Some((index, text)) = change {
            files[index].bytes = text;
        }
        for file in files.iter_mut().filter(|file| file.is_unit && self.prelude.is_some()) {
            // It has no guard, so it would be read again.
            let top = leading_includes(&file.bytes).len();
            let lines = file.bytes[..top].split_mut(|&byte| byte == b'\n');
            lines
                .filter(|line| {
                    line.trim_ascii().starts_with(b"#include")
                        && line.trim_ascii().ends_with(b"<bits/stdc++.h>")
                })
                .for_each(|line| line.fill(b' '));
        }
        let (class, readable) =
            (self.source.class.clone(), self.prelude.iter().map(Build::products).collect());
        let (entry, working) = (self.source.entry.clone(), self.source.working.clone());
        let source = Source {
            class,
            readable,
            entry,
            working,
            data: self.source.data.clone(),
            ..Source::in_memory(&self.language, files)
        };
        let program = self.builder.built(&source, self.limits, stop)?;
        let products = program.build.as_ref().map(Build::products).unwrap_or_default();
        let mut made = cache::files_in(&products).unwrap_or_default();
        made.order();
        let made: Vec<Vec<u8>> = made
            .iter()
            .map(|file| std::fs::read(products.join(file)))
            .collect::<Result<_, _>>()
            .context("cannot read a build")?;
        Ok(Variant { code: if made.is_empty() { source.digest() } else { Digest::of(made) }, program })
    }

    /// Where this fails, the variants are only slower to build.
    fn precompile(&mut self, text: String, stop: Stop<'_>) -> Option<()> {
        let mut language = self.language.clone();
        language.compile = language.compile.replaced("{build}/main", &format!("{{build}}/{PRELUDE}.gch"));
        language.flags.0.push("-c".to_owned());
        let header = Source::in_memory(
            &language,
            vec![SourceFile { is_unit: true, ..SourceFile::new("prelude.hpp".into(), text.into()) }],
        );
        let toolchain =
            Toolchain::find(&language, &self.builder.tools, &self.builder.languages.folder, stop).ok()?;
        let built = self.builder.build(&self.builder.compilation(&header, &toolchain), stop).ok()?;
        self.language
            .flags
            .0
            .extend(["-include".to_owned(), built.products().join(PRELUDE).to_str()?.to_owned()]);
        self.prelude = Some(built);
        Some(())
    }
}

/// Up to the last system header that comes before any code.
fn leading_includes(text: &[u8]) -> &[u8] {
    let (mut offset, mut end) = (0, 0);
    let mut is_in_comment = false;
    for line in text.split_inclusive(|&byte| byte == b'\n') {
        offset += line.len();
        let bare: Vec<u8> = line.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
        if is_in_comment || bare.starts_with(b"/*") {
            is_in_comment = !bare.ends_with(b"*/");
        } else if bare.starts_with(b"#include<") && bare.ends_with(b">") {
            end = offset;
        } else if !(bare.is_empty()
            || [&b"//"[..], b"#include<", b"#pragma", b"#define_"]
                .iter()
                .any(|start| bare.starts_with(start)))
        {
            break;
        }
    }
    &text[..end]
}
