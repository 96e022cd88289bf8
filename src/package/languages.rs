//! Tells the language of a package's program, even one that docket cannot build, by the Kattis format's codes.

use std::collections::BTreeMap;
use std::path::Path;

use walkdir::WalkDir;

use crate::content::Content;
use crate::language::asks_for_python2;
use crate::problem::DeclaredProgram;

/// Each language code is told by these extensions.
#[rustfmt::skip]
const CODES: &[(&str, &str)] = &[
    ("c", "c"), ("cpp", "cc cpp cxx c++ C"), ("python3", "py py3"), ("python2", "py2"), ("java", "java"), ("kotlin", "kt"),
    ("rust", "rs"), ("go", "go"), ("javascript", "js"), ("csharp", "cs"), ("haskell", "hs"), ("ocaml", "ml"), ("php", "php"),
    ("ruby", "rb"), ("ada", "adb ads"), ("algol68", "a68"), ("apl", "apl"), ("cobol", "cob"), ("crystal", "cr"), ("d", "d"),
    ("dart", "dart"), ("elixir", "ex"), ("erlang", "erl"), ("forth", "fth 4th forth frt"), ("fortran", "f90"), ("fsharp", "fs"),
    ("gerbil", "ss"), ("julia", "jl"), ("lisp", "lisp cl"), ("lua", "lua"), ("modula2", "mod def"), ("nim", "nim"),
    ("objectivec", "m"), ("odin", "odin"), ("pascal", "pas dpr"), ("perl", "pm"), ("prolog", "pl"), ("racket", "rkt"),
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
        ..DeclaredProgram::default()
    })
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
