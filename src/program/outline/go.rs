//! Outlines Go.

use std::path::Path;

use super::tokens::{is_name, past_brackets, top_level};
use super::{Outline, Start};

pub fn read<'a>(path: &Path, tokens: &[&'a str], outline: &mut Outline<'a>) {
    let ["package", package, ..] = tokens else { return };
    if *package != "main" {
        // Whatever mentions a package needs every file of it.
        return outline.define(package, path.display().to_string());
    }
    for rest in top_level(tokens) {
        match rest {
            ["func", "main", "(", ..] => outline.start = Start::Sure,
            // These declarations are needed without being named, and clash with nothing.
            ["func", "init", ..] | ["var" | "const" | "type", "(", ..] => {
                outline.define("", path.display().to_string())
            }
            ["func" | "var" | "const" | "type", name, ..] if is_name(name) => {
                outline.define(name, (*name).to_owned())
            }
            ["func", "(", ..] => {
                let after = past_brackets(&rest[1..]);
                let owner = rest[..rest.len() - after.len()].iter().rfind(|token| is_name(token));
                if let (Some(owner), [method, "(", ..]) = (owner, after) {
                    outline.define(method, format!("{owner}.{method}"));
                }
            }
            _ => {}
        }
    }
}
