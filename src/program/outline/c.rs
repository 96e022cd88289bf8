//! Outlines C and C++.

use super::tokens::{is_name, parameters, past_brackets, top_level};
use super::{Definition, Outline, Start, Syntax};

/// A statement that starts with one of these defines no variable for other files.
const NO_VARIABLE: [&str; 6] = ["extern", "typedef", "using", "static", "template", "constexpr"];
/// Each brace has its statement read again from the start, so only this many of one statement's may open a function.
const MAX_BRACES: usize = 16;

struct Preprocessed<'a> {
    code: Vec<&'a str>,
    main_is_conditional: bool,
}

pub fn read<'a>(tokens: &[&'a str], syntax: Syntax, outline: &mut Outline<'a>) {
    let Preprocessed { code, main_is_conditional } = preprocess(tokens, outline);
    let (mut statement, mut rest, mut braces) = (&code[..], &code[..], 0);
    while let [token, after @ ..] = rest {
        let head = &statement[..statement.len() - rest.len()];
        let opens_scope =
            || matches!(head, ["namespace", _, ..] | ["inline", "namespace", ..] | ["extern", _]);
        rest = match *token {
            "{" if !opens_scope() => past_brackets(rest),
            "(" | "[" => past_brackets(rest),
            _ => after,
        };
        braces += usize::from(*token == "{");
        match *token {
            "{" if opens_scope() || (braces <= MAX_BRACES && define_function(head, syntax, outline)) => {}
            "(" if is_macro(head) && rest.first() != Some(&"{") => {
                define_arguments(&statement[..statement.len() - rest.len()], outline)
            }
            ";" => define_variables(head, syntax, outline),
            "}" => {}
            _ => continue,
        }
        (statement, braces) = (rest, 0);
    }
    if outline.start == Start::Sure && main_is_conditional {
        outline.start = Start::Possible;
    }
}

/// Records the includes, and drops the directives and the branches under `#if 0`.
fn preprocess<'a>(tokens: &[&'a str], outline: &mut Outline<'a>) -> Preprocessed<'a> {
    let (mut code, mut main_is_conditional) = (Vec::new(), true);
    // `skipping` holds the depth at which a dropped branch began.
    let (mut depth, mut skipping) = (0_usize, None);
    for &token in tokens {
        let Some(directive) = token.strip_prefix('#').map(str::trim) else {
            code.extend(skipping.is_none().then_some(token));
            main_is_conditional &= token != "main" || depth > 0;
            continue;
        };
        if let Some(rest) = directive.strip_prefix("include").filter(|_| skipping.is_none()) {
            outline.imports.extend(rest.split(['"', '<', '>']).nth(1).map(str::to_owned));
        } else if directive.starts_with("if") {
            depth += 1;
            skipping = skipping.or(directive.split_whitespace().take(2).eq(["if", "0"]).then_some(depth));
        } else if directive.starts_with("el") || directive.starts_with("endif") {
            skipping = skipping.filter(|&start| start != depth);
            depth = depth.saturating_sub(directive.starts_with("endif").into());
        }
    }
    Preprocessed { code, main_is_conditional }
}

/// Records the function that `head` defines, and returns whether it is one. A brace follows `head`.
fn define_function<'a>(head: &[&'a str], syntax: Syntax, outline: &mut Outline<'a>) -> bool {
    let is_operator = head.contains(&"operator");
    let mut places =
        top_level(head).take_while(|rest| is_operator || rest[0] != "=" || head[0] == "template");
    let is_call = |rest: &&[&str]| match rest {
        ["operator", ..] => true,
        [name, "(", ..] => is_name(name) && !name.starts_with("__"),
        _ => false,
    };
    let Some(rest) = places.find(is_call) else { return false };
    let (before, name) = (&head[..head.len() - rest.len()], rest[0]);
    match before {
        [.., owner, ":", ":"] | [.., owner, ":", ":", "~"] => {
            let identity = format!("{owner}::{}{name}{}", before[before.len() - 1], parameters(&rest[1..]));
            outline.definitions.push(Definition { name: owner, identity, is_variable: false });
        }
        _ if name == "main" => {
            (outline.start, outline.has_void_main) = (Start::Sure, before.ends_with(&["void"]))
        }
        _ if before.contains(&"static") => drop(outline.uses.remove(name)),
        _ if is_operator => {
            outline.definitions.push(Definition { name: "", identity: rest.concat(), is_variable: false })
        }
        _ if syntax == Syntax::C => outline.define(name, name.to_owned()),
        _ => outline.define(name, format!("{name}{}", parameters(&rest[1..]))),
    }
    true
}

fn is_macro(head: &[&str]) -> bool {
    matches!(head, [name] if name.len() > 1 && is_name(name) && !name.contains(char::is_lowercase))
}

/// Records a macro's first named argument, since a macro outside all functions is likely to define it.
fn define_arguments<'a>(call: &[&'a str], outline: &mut Outline<'a>) {
    if let Some(name) = call[1..].iter().find(|token| is_name(token)) {
        outline.definitions.push(Definition { name, identity: call.concat(), is_variable: false });
    }
}

fn define_variables<'a>(statement: &[&'a str], syntax: Syntax, outline: &mut Outline<'a>) {
    if matches!(statement, [_] | ["struct" | "class" | "enum" | "union", _]) {
        return;
    }
    let mut is_in_value = false;
    for rest in top_level(statement).filter(|_| !NO_VARIABLE.contains(&statement[0])) {
        match rest {
            ["=", ..] => is_in_value = true,
            [",", ..] => is_in_value = false,
            // In the oldest style, the types of the parameters come before the body.
            ["main", "(", ..] if !past_brackets(&rest[1..]).is_empty() => outline.start = Start::Sure,
            [name, "(", ..] if syntax == Syntax::C && !is_in_value && has_old_style_types(rest) => {
                return outline.define(name, (*name).to_owned());
            }
            [name] | [name, "=" | "[" | ",", ..] if is_name(name) && !is_in_value => {
                let identity = (*name).to_owned();
                outline.definitions.push(Definition { name, identity, is_variable: true });
            }
            _ => {}
        }
    }
}

/// Returns whether a name and its brackets are followed by parameter types in the K&R style.
fn has_old_style_types(call: &[&str]) -> bool {
    let is_plain_name = |token: &&str| is_name(token) && !token.starts_with("__");
    is_plain_name(&call[0]) && past_brackets(&call[1..]).first().is_some_and(is_plain_name)
}
