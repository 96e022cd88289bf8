//! Splits a source into names, punctuation and string literals, and leaves out comments and numbers.

use super::Syntax;

/// A character literal is at most this long, so a quote that closes later is a lifetime or a digit separator.
const LONGEST_CHARACTER: usize = 10;

pub fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// Returns whether a token is an identifier that is short enough to be a file's name too.
pub fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| is_name_character(c) && !c.is_ascii_digit()) && token.len() < 240
}

pub fn literal(token: &str) -> Option<&str> {
    let quotes = ['"', '\'', '`'];
    (token.len() > 1 && token.starts_with(quotes)).then(|| token.trim_matches(quotes))
}

/// Splits a source into tokens. A directive is one token, and so is a script's line break outside brackets.
pub fn of(mut text: &str, syntax: Syntax) -> Vec<&str> {
    let is_script = matches!(syntax, Syntax::Python | Syntax::JavaScript);
    let (mut tokens, mut depth) = (Vec::new(), 0_usize);
    while let Some(first) = text.chars().next() {
        let (length, is_kept) = match first {
            '#' if syntax.is_c_family() => (directive_length(text), true),
            '#' if syntax == Syntax::Python => (line_length(text), false),
            '/' if syntax != Syntax::Python && text.starts_with("//") => (line_length(text), false),
            '/' if syntax != Syntax::Python && text.starts_with("/*") => {
                (length_through(text, 2, "*/"), false)
            }
            '"' | '\'' | '`' => (quoted_length(text, syntax), true),
            'R' if syntax == Syntax::Cpp && text.starts_with("R\"(") => {
                (length_through(text, 3, ")\""), false)
            }
            '\\' if text[1..].starts_with(['\n', '\r']) => (length_through(text, 1, "\n"), false),
            '\n' => (1, is_script && depth == 0),
            _ if is_name_character(first) => {
                (text.find(|c| !is_name_character(c)).unwrap_or(text.len()), !first.is_ascii_digit())
            }
            _ => (first.len_utf8(), !first.is_whitespace() && first != '\u{feff}'),
        };
        match first {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        tokens.extend(is_kept.then_some(&text[..length]));
        text = &text[length..];
    }
    tokens
}

fn line_length(text: &str) -> usize {
    text.find(['\n', '\r']).unwrap_or(text.len())
}

/// Returns the length up to the end of `close`, which is looked for from `start` on.
fn length_through(text: &str, start: usize, close: &str) -> usize {
    text[start..].find(close).map_or(text.len(), |at| start + at + close.len())
}

/// A directive runs on past an escaped line break, and ends where a comment starts.
fn directive_length(text: &str) -> usize {
    let mut length = 0;
    for line in text.split_inclusive('\n') {
        if let Some(comment) = line.find("/*").filter(|&at| !line[at..].contains("*/")) {
            return length + comment;
        }
        length += line.len();
        if !line.trim_end().ends_with('\\') {
            break;
        }
    }
    length
}

fn quoted_length(text: &str, syntax: Syntax) -> usize {
    let is_script = matches!(syntax, Syntax::Python | Syntax::JavaScript);
    let has_triples = matches!(syntax, Syntax::Python | Syntax::Java | Syntax::Kotlin);
    let triple = ["\"\"\"", "\'\'\'"].into_iter().find(|triple| has_triples && text.starts_with(triple));
    let quote = triple.unwrap_or(&text[..1]);
    let spans_lines = triple.is_some() || quote == "`" || syntax == Syntax::Rust;
    let is_character = quote == "'" && !is_script;
    let has_escapes =
        !((syntax == Syntax::Go && quote == "`") || (syntax == Syntax::Kotlin && triple.is_some()));
    let (mut rest, mut count) = (text[quote.len()..].char_indices(), 0);
    while let Some((at, c)) = rest.next() {
        count += 1;
        if text[quote.len() + at..].starts_with(quote) {
            return 2 * quote.len() + at;
        } else if is_character && count > if text[1..].starts_with('\\') { LONGEST_CHARACTER } else { 1 } {
            return 1;
        } else if c == '\n' && !spans_lines {
            return quote.len() + at;
        } else if c == '\\' && has_escapes {
            rest.next();
        }
    }
    text.len()
}

/// Returns what follows the bracket that closes the one with which `tokens` starts.
pub fn past_brackets<'t, 'a>(tokens: &'t [&'a str]) -> &'t [&'a str] {
    let mut depth = 0_usize;
    let end = tokens.iter().position(|&token| {
        match token {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0
    });
    &tokens[end.map_or(tokens.len(), |end| end + 1)..]
}

/// Returns each place that is outside all brackets, as the tokens from there on.
pub fn top_level<'t, 'a>(tokens: &'t [&'a str]) -> impl Iterator<Item = &'t [&'a str]> {
    let places = std::iter::successors(Some(tokens), |rest| Some(past_brackets(rest)));
    places.take_while(|rest| !rest.is_empty())
}

/// Tells overloads apart by the first word of each parameter. `tokens` starts at their bracket.
pub fn parameters(tokens: &[&str]) -> String {
    let list = &tokens[..tokens.len() - past_brackets(tokens).len()];
    list.windows(2).filter(|pair| matches!(pair[0], "(" | ",")).flat_map(|pair| [" ", pair[1]]).collect()
}
