//! Finds the narrowed declarations whose variables only ever hold numbers from the input.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

/// Each type holds these values. C and Java widen only the first before they compute with it.
const RANGES: [(&[&str], RangeInclusive<f64>); 6] = [
    (&["short"], i16::MIN as f64..=i16::MAX as f64),
    (&["i16"], i16::MIN as f64..=i16::MAX as f64),
    (&["u16"], 0.0..=u16::MAX as f64),
    (&["int", "i32"], i32::MIN as f64..=i32::MAX as f64),
    (&["unsigned", "u32"], 0.0..=u32::MAX as f64),
    (&["long long", "i64"], i64::MIN as f64..=i64::MAX as f64),
];
/// An expression that has one of these calls, and no arithmetic, reads a number.
static READER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:(?:read|next|scan)_?(?:int|long|ll)?(?:(?:::)?<\w+>)?\(\)|parse(?:int|long)?\b)")
        .expect("the pattern is valid")
});

/// The edit changes nothing as long as the input's values for these variables are in the range.
#[derive(Clone)]
pub struct Narrowing {
    pub variables: Vec<String>,
    pub range: RangeInclusive<f64>,
}

#[derive(PartialEq)]
enum Use {
    Input,
    Harmless,
    /// The variable gets a value of the program's own, or is computed with in its own type.
    Risky,
}

struct Uses<'a> {
    source: &'a [u8],
    is_widened: bool,
}

impl Narrowing {
    /// It goes by names and not by scopes, so two variables of one name can only make it give up.
    pub fn of(declaration: Node<'_>, new_type: &str, source: &[u8]) -> Option<Self> {
        let (_, range) = RANGES.into_iter().find(|(names, _)| names.contains(&new_type))?;
        let uses = Uses { source, is_widened: new_type == "short" };
        let declared = ["declarator", "pattern"].into_iter().flat_map(|field| {
            Vec::from_iter(declaration.children_by_field_name(field, &mut declaration.walk()))
        });
        let variables: Vec<String> =
            declared.map(|node| Some(uses.text(name_in(node)?).to_owned())).collect::<Option<_>>()?;
        let root = std::iter::successors(Some(declaration), Node::parent).last()?;
        let holds_only_input = |name: &String| {
            let all = uses.of(name, root);
            all.contains(&Use::Input) && !all.contains(&Use::Risky)
        };
        (!variables.is_empty() && variables.iter().all(holds_only_input)).then_some(Self { variables, range })
    }
}

fn name_in(declarator: Node<'_>) -> Option<Node<'_>> {
    match declarator.kind() {
        "identifier" => Some(declarator),
        "function_declarator" => None,
        _ => {
            name_in(declarator.child_by_field_name("declarator").or(declarator.child_by_field_name("name"))?)
        }
    }
}

impl Uses<'_> {
    fn text(&self, node: Node<'_>) -> &str {
        node.utf8_text(self.source).unwrap_or_default()
    }

    fn of(&self, name: &str, root: Node<'_>) -> Vec<Use> {
        let (mut pending, mut uses) = (vec![root], Vec::new());
        while let Some(node) = pending.pop() {
            if node.kind() == "identifier" && self.text(node) == name {
                uses.push(self.at(node));
            }
            pending.extend(node.children(&mut node.walk()));
        }
        uses
    }

    fn at(&self, node: Node<'_>) -> Use {
        let Some(parent) = node.parent() else { return Use::Harmless };
        let is_first =
            parent.named_child(0) == Some(node) || parent.child_by_field_name("pattern") == Some(node);
        let operator = parent.child_by_field_name("operator").map_or("", |operator| self.text(operator));
        let value = parent.child_by_field_name("value").or(parent.child_by_field_name("right"));
        match (parent.kind(), operator) {
            (
                "subscript_expression"
                | "array_access"
                | "index_expression"
                | "array_declarator"
                | "parenthesized_expression",
                _,
            ) if is_first => self.at(parent),
            (
                "init_declarator" | "variable_declarator" | "let_declaration" | "assignment_expression",
                "" | "=",
            ) if is_first => {
                value.map_or(Use::Harmless, |value| if self.reads(value) { Use::Input } else { Use::Risky })
            }
            ("assignment_expression" | "compound_assignment_expr", _) if is_first => Use::Risky,
            ("update_expression", _) if self.text(parent).contains("++") => Use::Risky,
            ("binary_expression", ">>") if !is_first => Use::Input,
            ("pointer_expression", "&") => {
                let call = parent.parent().and_then(|arguments| arguments.parent());
                if call.is_some_and(|call| self.text(call).starts_with("scanf")) {
                    Use::Input
                } else {
                    Use::Risky
                }
            }
            _ if self.passes_on_its_type(node) => Use::Risky,
            _ => Use::Harmless,
        }
    }

    /// Returns whether the type may reach arithmetic, as in `(a % m) * b`, or a variable whose type is inferred.
    fn passes_on_its_type(&self, node: Node<'_>) -> bool {
        let around = std::iter::successors(node.parent(), Node::parent);
        around.take_while(|node| !node.kind().ends_with("statement") && node.kind() != "block").any(|node| {
            let field = |name| node.child_by_field_name(name).map(|field| self.text(field));
            let is_inferred = matches!(field("type"), Some("auto" | "var"))
                || (node.kind() == "let_declaration" && field("type").is_none());
            is_inferred
                || (!self.is_widened
                    && matches!(field("operator"), Some("+" | "-" | "*" | "<<"))
                    && !self.text(node).starts_with("cout"))
        })
    }

    fn reads(&self, value: Node<'_>) -> bool {
        READER.is_match(self.text(value)) && !self.text(value).contains(['+', '-', '*'])
    }
}

#[cfg(test)]
mod tests {
    use super::super::edits::Grammar;

    #[test]
    fn only_a_variable_that_holds_nothing_but_input_is_taken() {
        for (grammar, source, expected) in [
            (Grammar::Cpp, "int n, a[9]; void f() { cin >> n >> a[n]; g(n * a[0]); }", "n a"),
            (Grammar::C, "void f() { int t; scanf(\"%d\", &t); while (t--) g(); }", "t"),
            (Grammar::Cpp, "void f() { int n, sum = 0; cin >> n; sum += n; }", ""),
            (Grammar::Cpp, "void f() { int n; cin >> n; n *= 2; }", ""),
            (Grammar::Cpp, "void f() { int n; cin >> n; n++; }", ""),
            (Grammar::Cpp, "void f() { int unread; g(unread); }", ""),
            (Grammar::Cpp, "void f() { long long n; cin >> n; g(n * n); }", ""),
            (Grammar::Cpp, "void f() { long long n; cin >> n; g(n % 7); }", "n"),
            (Grammar::Cpp, "void f() { long long n; cin >> n; g((n % 77777) * abs(n)); }", ""),
            (Grammar::Cpp, "void f() { long long n; cin >> n; auto m = n; g(m * m); }", ""),
            (Grammar::C, "void f() { int n = next_square(9); g(n); }", ""),
            (Grammar::C, "void f() { int n = read_int(); g(n); }", "n"),
            (Grammar::C, "void f() { int n; square(9, &n); }", ""),
            (Grammar::Rust, "fn f() { let n: i32 = line.parse().unwrap(); g(n); }", "n"),
            (Grammar::Rust, "fn f() { let n: i32 = line.parse().unwrap(); g(n * 3); }", ""),
        ] {
            let narrowings =
                grammar.edits(source.as_bytes()).unwrap().into_iter().filter_map(|edit| edit.narrowing);
            assert_eq!(
                narrowings.flat_map(|found| found.variables).collect::<Vec<_>>().join(" "),
                expected,
                "{source}"
            );
        }
    }
}
