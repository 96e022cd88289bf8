//! Reads the make rules in which a compiler lists the files that it read.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use crate::model::SharedSort;

/// Lists the files that the rules depend on. A misread name names no file, so the build is just not cached.
pub fn prerequisites(rules: &[u8]) -> Vec<PathBuf> {
    let mut names = vec![Vec::new()];
    let mut rest = rules;
    while let Some(name) = names.last_mut() {
        rest = match rest {
            [] => break,
            [b'\\', byte @ (b' ' | b'#' | b':'), rest @ ..] | [b'$', byte @ b'$', rest @ ..] => {
                name.push(*byte);
                rest
            }
            [b'#', ..] if name.is_empty() => &rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..],
            [b':', b' ' | b'\n', rest @ ..] => {
                name.clear();
                rest
            }
            [b'\\', b'\n', rest @ ..] | [b' ' | b'\n', rest @ ..] => {
                names.push(Vec::new());
                rest
            }
            [byte, rest @ ..] => {
                name.push(*byte);
                rest
            }
        };
    }
    names.retain(|name| !name.is_empty());
    names.order();
    names.dedup();
    names.into_iter().map(|name| OsString::from_vec(name).into()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn reads_the_rules_of_gcc_and_rustc() {
        let rules =
            b"/o\\ ut/main: a\\ b.c /usr/x.h \\\n  $$\\#.h\n\na\\ b.c:\n# env-dep:X=1\nmain: ../c:d.h\n";
        let names = ["$#.h", "../c:d.h", "/usr/x.h", "a b.c"];
        assert_eq!(super::prerequisites(rules), names.map(std::path::PathBuf::from));
    }
}
