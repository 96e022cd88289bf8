//! Outlines the languages in which one file starts the program and imports the rest.

use std::path::Path;

use super::tokens::{is_name, is_name_character, literal, top_level};
use super::{Outline, Start, Syntax, prefix};

const DECLARATIONS: [&str; 7] = ["def", "class", "function", "async", "export", "@", "}"];
const ACTIONS: [&str; 7] = ["if", "for", "while", "try", "with", "print", "await"];

/// Outlines a script, which can start a program if it does something as it is loaded.
pub fn read(text: &str, tokens: &[&str], syntax: Syntax, outline: &mut Outline<'_>) {
    let (mut declares, mut imports) = (false, false);
    let statements = tokens.split(|&token| token == "\n" || token == ";");
    for statement in statements.filter(|statement| !statement.is_empty()) {
        if syntax == Syntax::Python {
            outline.imports.extend(python_imports(statement));
        }
        let (first, before) = (statement[0], &text[..statement[0].as_ptr().addr() - text.as_ptr().addr()]);
        let gap = before.trim_end_matches([' ', '\t']);
        if syntax == Syntax::Python && gap.len() < before.len() && !gap.ends_with(';') {
            continue;
        }
        let mark = statement.iter().find(|token| matches!(**token, "(" | "="));
        let start = match mark {
            _ if DECLARATIONS.contains(&first) || matches!(first, "import" | "from") => Start::Never,
            _ if syntax == Syntax::JavaScript && matches!(first, "exports" | "module") => Start::Never,
            _ if ACTIONS.contains(&first) => Start::Sure,
            Some(&"(") => Start::Sure,
            Some(_) if statement.contains(&"(") => Start::Possible,
            _ => Start::Never,
        };
        outline.start = outline.start.min(start);
        declares |= DECLARATIONS.contains(&first) || statement.contains(&"=");
        imports |= matches!(first, "import" | "from");
    }
    if imports && !declares {
        outline.start = outline.start.min(Start::Possible);
    }
    if syntax == Syntax::JavaScript {
        let named = tokens.windows(3).filter_map(|three| match three {
            ["require" | "import", "(", name] | [_, "from" | "import", name] | ["import", name, _] => {
                literal(name)
            }
            _ => None,
        });
        outline.imports.extend(named.filter(|name| name.starts_with('.')).map(str::to_owned));
    }
}

/// Lists the paths that a statement may import. `from a import b` may name the file `a` or `a/b`.
fn python_imports(statement: &[&str]) -> Vec<String> {
    let Some(at) = statement.iter().position(|&token| token == "import") else { return Vec::new() };
    let path = |tokens: &[&str]| {
        let names = tokens.iter().take_while(|&&token| token != "as").filter(|token| is_name(token));
        names.copied().take(32).collect::<Vec<_>>().join("/")
    };
    let names = statement[at + 1..].split(|&token| token == ",").map(path);
    let Some(from) = statement[..at].iter().position(|&token| token == "from") else {
        return names.collect();
    };
    let module = &statement[from + 1..at];
    let dots = module.iter().take(32).take_while(|&&token| token == ".").count();
    let base = if dots == 0 { String::new() } else { "./".to_owned() + &"../".repeat(dots - 1) }
        + &prefix(&path(module));
    names.map(|name| format!("{}/{name}", base.trim_end_matches('/'))).chain([base.clone()]).collect()
}

pub fn read_rust(tokens: &[&str], outline: &mut Outline<'_>) {
    if top_level(tokens).any(|rest| rest.starts_with(&["fn", "main"])) {
        outline.start = Start::Sure;
    }
    let modules = tokens.windows(3).filter(|three| three[0] == "mod" && three[2] == ";");
    outline.imports.extend(modules.map(|three| three[1].to_owned()));
}

/// In a language that docket has no rules for, any word on a line of imports may name a file.
pub fn read_unknown(path: &Path, text: &str, outline: &mut Outline<'_>) {
    outline.start = if text.trim().is_empty() { Start::Never } else { Start::Sure };
    let extension = path.extension().unwrap_or_default().display();
    let keywords = ["import", "require", "include", "source"];
    for line in text.lines().filter(|line| keywords.iter().any(|word| line.contains(word))) {
        let words = line.split(|c| !is_name_character(c)).filter(|word| is_name(word));
        outline.imports.extend(words.map(|word| format!("{word}.{extension}")));
    }
}
