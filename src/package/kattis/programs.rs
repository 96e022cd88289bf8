//! Finds a package's own programs, and the language of each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::reader::{Entry, Reader};
use crate::content::Content;
use crate::language::asks_for_python2;
use crate::problem::{DeclaredProgram, is_case_file};

/// Each of the format's language codes is told by these extensions.
#[rustfmt::skip]
const CODES: &[(&str, &str)] = &[
    ("c", "c"), ("cpp", "cc cpp cxx c++ C"), ("python3", "py py3"), ("python2", "py2"), ("java", "java"), ("kotlin", "kt"),
    ("rust", "rs"), ("go", "go"), ("javascript", "js"), ("csharp", "cs"), ("haskell", "hs"), ("ocaml", "ml"), ("php", "php"),
    ("ruby", "rb"), ("ada", "adb ads"), ("algol68", "a68"), ("apl", "apl"), ("cobol", "cob"), ("crystal", "cr"), ("d", "d"),
    ("dart", "dart"), ("elixir", "ex"), ("erlang", "erl"), ("forth", "fth 4th forth frt"), ("fortran", "f90"), ("fsharp", "fs"),
    ("gerbil", "ss"), ("julia", "jl"), ("lisp", "lisp cl"), ("lua", "lua"), ("modula2", "mod def"), ("nim", "nim"),
    ("objectivec", "m"), ("odin", "odin"), ("pascal", "pas"), ("perl", "pm"), ("prolog", "pl"), ("racket", "rkt"),
    ("scala", "scala"), ("simula", "sim"), ("smalltalk", "st"), ("snobol", "sno"), ("swift", "swift"), ("typescript", "ts"),
    ("visualbasic", "vb"), ("zig", "zig"), ("checktestdata", "ctd"), ("viva", "viva"), ("bash", "sh"),
];

pub fn language_of_code(code: &str) -> &str {
    match code {
        "python3" | "python3numpy" => "python",
        "cgmp" => "c",
        "cppgmp" => "cpp",
        "javaalgs4" => "java",
        code => code,
    }
}

pub fn is_code(code: &str) -> bool {
    code == "octave" || CODES.iter().any(|(known, _)| language_of_code(known) == language_of_code(code))
}

/// Returns `None` for what is no program. A binary is never one: only a source can be trusted to be what it seems.
pub fn identify(path: &Path) -> Option<DeclaredProgram> {
    if ["build", "run"].iter().any(|script| path.join(script).is_file()) {
        return Some(DeclaredProgram { path: path.into(), ..DeclaredProgram::default() });
    }
    let is_visible = |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.is_hidden();
    let walk = WalkDir::new(path).max_depth(8).into_iter().filter_entry(is_visible);
    let files = walk.flatten().map(walkdir::DirEntry::into_path).filter(|file| file.is_file()).take(10_000);
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    files
        .filter_map(|file| code_of(&file, file == path))
        .for_each(|code| *counts.entry(code).or_default() += 1);
    let is = |code: usize, name: &str| CODES[code].0 == name;
    // One file's `#!` line speaks for a Python folder, and a shell script only helps what lies beside it.
    let rank = |&(code, count): &(usize, usize)| {
        (is(code, "python2"), !is(code, "bash"), count, std::cmp::Reverse(code))
    };
    let (code, _) = counts.into_iter().max_by_key(rank)?;
    Some(DeclaredProgram {
        path: path.into(),
        language: Some(language_of_code(CODES[code].0).to_owned()),
        entry: None,
    })
}

/// Among the cases, any program is taken for a generator. Elsewhere its name must say so. A folder that holds cases is never one.
pub fn is_generator(path: &Path, is_among_cases: bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_named_so = name.split(['_', '-', '.']).any(|word| word.starts_with("gen")) || name == "makefile";
    let is_case = |file: walkdir::DirEntry| is_case_file(file.path());
    let holds_cases = || WalkDir::new(path).max_depth(8).into_iter().flatten().take(10_000).any(is_case);
    let is_code = || name.ends_with(".h") || name == "makefile" || identify(path).is_some();
    (is_among_cases || is_named_so) && is_code() && !holds_cases()
}

/// Returns an index into [`CODES`].
fn code_of(file: &Path, is_alone: bool) -> Option<usize> {
    let start = || {
        Content::open(file).and_then(|content| Ok(content.slice(0, 200)?.into_owned())).unwrap_or_default()
    };
    let extension = match file.extension() {
        Some(extension) => extension.to_str()?,
        None => {
            let start = Some(start()).filter(|start| is_alone && start.starts_with(b"#!"))?;
            let line = String::from_utf8_lossy(start.split(|&byte| byte == b'\n').next()?).into_owned();
            [("python", "py"), ("sh", "sh")].into_iter().find(|(sign, _)| line.contains(sign))?.1
        }
    };
    let extension = if extension == "py" && asks_for_python2(&start()) { "py2" } else { extension };
    CODES.iter().position(|(_, known)| known.split(' ').any(|known| known == extension))
}

/// Lists the programs in the folder that has one of these names. With `is_one`, the folder is itself the program.
pub fn find(reader: &mut Reader<'_>, names: &[&str], is_one: bool) -> anyhow::Result<Vec<PathBuf>> {
    let Some(folder) = reader.folder_named("", names)? else { return Ok(Vec::new()) };
    let entries = reader.entries(&folder)?;
    // A draft put it in a folder inside that one.
    let paths = match entries.iter().any(|entry| !entry.is_folder) && is_one {
        true => vec![folder],
        false => entries.into_iter().map(|entry| entry.path).collect(),
    };
    let mut found = Vec::new();
    for path in paths {
        let real = reader.real(&path);
        match identify(&real) {
            Some(declared) => {
                reader.programs.push(declared);
                found.push(real);
            }
            None if path.ends_with(".h") || path.ends_with(".hpp") => {}
            None => reader.stray(&path, NO_PROGRAM),
        }
    }
    // The default validator must not stand in for one that is there and cannot be read.
    let has_stray = reader.strays.last().is_some_and(|stray| stray.path.starts_with(names[0]));
    if is_one && found.is_empty() && has_stray {
        anyhow::bail!("{} holds no source that docket can tell the language of", reader.shown(names[0]));
    }
    Ok(found)
}

pub const NO_PROGRAM: &str = "is no source of a program, so it is not run";

/// Lists the folders of files to include, by docket's name for their language.
pub fn included(reader: &mut Reader<'_>) -> anyhow::Result<BTreeMap<String, PathBuf>> {
    let Some(folder) = reader.folder_named("", &["include"])? else { return Ok(BTreeMap::new()) };
    let folders = reader.entries(&folder)?.into_iter().filter(|entry| entry.is_folder);
    // Reversed, so that `cpp` has the last word over `cppgmp`.
    let by_language = |entry: Entry| (language_of_code(&entry.name).to_owned(), reader.real(&entry.path));
    Ok(folders.rev().map(by_language).collect())
}
