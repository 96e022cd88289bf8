//! Outlines Java and Kotlin, whose programs start from a class.

use std::path::Path;

use super::tokens::{is_name, is_name_character, literal, parameters, past_brackets, top_level};
use super::{Outline, Start, prefix};

/// Classes and packages are read only to this depth.
const MAX_NESTING: usize = 16;

pub fn read_java<'a>(tokens: &[&'a str], outline: &mut Outline<'a>) {
    let package = package(tokens);
    // Each open brace has an entry here, which names the class if the brace opens one.
    let mut braces: Vec<Option<&str>> = Vec::new();
    let (mut declared, mut is_public, mut is_compact) = (None, false, false);
    for (index, &token) in tokens.iter().enumerate() {
        let (before, after) = (tokens[index.saturating_sub(1)], &tokens[index + 1..]);
        match (token, after) {
            ("public", _) => is_public = braces.is_empty(),
            ("class" | "interface" | "enum", [name, ..]) | ("record", [name, "(" | "<", ..])
                if before != "." && is_name(name) =>
            {
                declared = Some(*name);
                if braces.is_empty() {
                    outline.define(name, format!("{package}{name}"));
                }
                if std::mem::take(&mut is_public) {
                    outline.file_stem.get_or_insert(name);
                }
            }
            ("{", _) => braces.push(declared.take()),
            ("}", _) => drop(braces.pop()),
            // A `main` outside any class makes the compiler name a class after the file.
            ("void", ["main", "(", ..]) if braces.is_empty() => is_compact = true,
            ("void", ["main", "(", parameters @ ..])
                if takes_arguments(parameters) && braces.len() <= MAX_NESTING =>
            {
                let path: Option<Vec<&str>> = braces.iter().copied().collect();
                outline.main_classes.extend(path.map(|path| format!("{package}{}", prefix(&path.join("$")))));
            }
            _ => {}
        }
    }
    outline.main_classes.dedup();
    let public = outline.file_stem.map(|class| format!("{package}{class}"));
    let classes = &mut outline.main_classes;
    let named_main = classes.iter().position(|class| class.rsplit('.').next() == Some("Main"));
    let named_as_file = classes.iter().position(|class| Some(class) == public.as_ref());
    if let Some(first) = named_main.or(named_as_file) {
        classes.swap(0, first);
    }
    if is_compact {
        (outline.main_classes, outline.file_stem) = (vec!["Main".to_owned()], Some("Main"));
    }
    set_start(outline);
}

/// Returns whether a `main` takes nothing or strings. Any other `main` is an ordinary method.
fn takes_arguments(parameters: &[&str]) -> bool {
    parameters.starts_with(&[")"])
        || parameters.iter().take(16).take_while(|&&token| token != ")").any(|&token| token == "String")
}

pub fn read_kotlin<'a>(path: &Path, tokens: &[&'a str], outline: &mut Outline<'a>) {
    let package = package(tokens);
    let (mut file_class, mut owner, mut has_main) = (class_of_file(path), "", false);
    for rest in top_level(tokens) {
        match rest {
            ["file", ":", "JvmName", "(", name, ..] => file_class = prefix(literal(name).unwrap_or_default()),
            ["class" | "object" | "interface" | "typealias" | "val" | "var", name, ..] if is_name(name) => {
                owner = name;
                outline.define(name, format!("{package}{name}"));
            }
            ["fun", "main", "(", ..] => has_main = true,
            ["fun", after @ ..] => {
                // Type parameters and a receiver may come before the name.
                let place = after.windows(2).take(64).position(|pair| pair[1] == "(");
                if let Some([name, list @ ..]) = place.map(|place| &after[place..]) {
                    outline.define(name, format!("{package}{name}{}", parameters(list)));
                }
            }
            ["{", ..] => {
                let body = &rest[..rest.len() - past_brackets(rest).len()];
                if body.contains(&"JvmStatic") && body.windows(2).any(|pair| pair == ["fun", "main"]) {
                    outline.main_classes.push(format!("{package}{owner}"));
                }
            }
            _ => {}
        }
    }
    if has_main {
        outline.main_classes.insert(0, format!("{package}{file_class}"));
    }
    outline.main_classes.dedup();
    set_start(outline);
}

/// Kotlin puts the functions of `my-sum.kt` in the class `My_sumKt`.
fn class_of_file(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut name = stem.replace(|c| !is_name_character(c) || c == '$', "_");
    match name.chars().next() {
        Some(first) if first.is_ascii_digit() => name.insert(0, '_'),
        Some(first) if first.is_ascii() => name[..1].make_ascii_uppercase(),
        _ => {}
    }
    name + "Kt"
}

/// Returns the package's name with a dot at its end, or nothing for the default package.
fn package(tokens: &[&str]) -> String {
    let Some(rest) = top_level(tokens).take(32).find(|rest| rest[0] == "package") else {
        return String::new();
    };
    let parts = rest.chunks_exact(2).enumerate().take_while(|(index, pair)| *index == 0 || pair[0] == ".");
    prefix(&String::from_iter(parts.take(MAX_NESTING).flat_map(|(_, pair)| [pair[1], "."])))
}

fn set_start(outline: &mut Outline<'_>) {
    outline.start = if outline.main_classes.is_empty() { Start::Never } else { Start::Sure };
}
