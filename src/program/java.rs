//! Reads just enough of a Java file to know what to call it and which class to run.

#[derive(Debug, Default)]
pub struct Outline {
    public_class: Option<String>,
    /// It has a `main` outside any class, so the compiler names a class after the file.
    is_compact: bool,
    /// As the `java` command takes them.
    pub main_classes: Vec<String>,
}

impl Outline {
    pub fn of(source: &[u8]) -> Self {
        let text = String::from_utf8_lossy(source);
        let tokens = tokens(&text);
        let mut outline = Self::default();
        let mut package = String::new();
        // For each open brace, the class that it is the body of.
        let mut braces: Vec<Option<&str>> = Vec::new();
        let (mut declared, mut is_public) = (None, false);
        for (index, &token) in tokens.iter().enumerate() {
            let (before, after) = (tokens[index.saturating_sub(1)], &tokens[index + 1..]);
            match (token, after) {
                ("package", _) if index == 0 => {
                    package = after.iter().copied().take_while(|&token| token != ";").chain(["."]).collect()
                }
                ("public", _) => is_public = braces.is_empty(),
                ("class" | "interface" | "enum", [name, ..]) | ("record", [name, "(" | "<", ..])
                    if before != "." && is_name(name) =>
                {
                    declared = Some(*name);
                    if std::mem::take(&mut is_public) {
                        outline.public_class.get_or_insert((*name).to_owned());
                    }
                }
                ("{", _) => braces.push(declared.take()),
                ("}", _) => drop(braces.pop()),
                ("void", ["main", "(", ..]) if braces.is_empty() => outline.is_compact = true,
                ("void", ["main", "(", ..]) => {
                    let path: Option<Vec<&str>> = braces.iter().copied().collect();
                    outline.main_classes.extend(path.map(|path| format!("{package}{}", path.join("$"))));
                }
                _ => {}
            }
        }
        outline.main_classes.dedup();
        let public = outline.public_class.as_ref().map(|class| format!("{package}{class}"));
        outline.main_classes.sort_by_key(|class| Some(class) != public.as_ref());
        if outline.is_compact {
            outline.main_classes = vec!["Main".to_owned()];
        }
        outline
    }

    /// What the file must be called, if that matters.
    pub fn file_stem(&self) -> Option<&str> {
        if self.is_compact { Some("Main") } else { self.public_class.as_deref() }
    }
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}

/// Short enough to be a file's name, too.
fn is_name(token: &str) -> bool {
    token.starts_with(is_name_character) && token.len() < 240
}

/// Names and single marks, without comments and quoted text.
fn tokens(mut text: &str) -> Vec<&str> {
    const SKIPPED: [(&str, &str); 5] =
        [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        if let Some((open, close)) = SKIPPED.into_iter().find(|(open, _)| text.starts_with(open)) {
            text = past(&text[open.len()..], close, open == close);
            continue;
        }
        let name_length = text.find(|c| !is_name_character(c)).unwrap_or(text.len());
        let (token, rest) = text.split_at(name_length.max(first.len_utf8()));
        if !first.is_whitespace() {
            tokens.push(token);
        }
        text = rest;
    }
    tokens
}

fn past<'a>(text: &'a str, close: &str, has_escapes: bool) -> &'a str {
    let mut rest = text.chars();
    loop {
        if let Some(after) = rest.as_str().strip_prefix(close) {
            return after;
        }
        match rest.next() {
            Some('\\') if has_escapes => drop(rest.next()),
            Some(_) => {}
            None => return "",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_file_name_and_the_class_to_run() {
        let main = "public static void main(String[] a) { }";
        for (source, stem, class) in [
            (format!("public class Main {{ {main} }}"), Some("Main"), "Main"),
            (format!("class A {{ public class B {{}} }} class Solution {{ {main} }}"), None, "Solution"),
            (
                format!("/* c */ package a.b; public final class 풀이<T> {{ {main} }}"),
                Some("풀이"),
                "a.b.풀이",
            ),
            (
                format!("public class A {{ Object o = A.class; int record; static class B {{ {main} }} }}"),
                Some("A"),
                "A$B",
            ),
            (
                format!(
                    "// public class X {{\nclass A {{ char c = '}}'; String s = \"\\\"}} class Y\"; {main} }}"
                ),
                None,
                "A",
            ),
            (format!("class T {{ {main} }} public record R(int x) {{ {main} }}"), Some("R"), "R"),
            ("void main() { }".to_owned(), Some("Main"), "Main"),
        ] {
            let outline = Outline::of(source.as_bytes());
            assert_eq!((outline.file_stem(), outline.main_classes[0].as_str()), (stem, class), "{source}");
        }
        assert!(Outline::of(b"class A { /* void main( \xff").main_classes.is_empty());
    }
}
