//! The small faults that can be put into a source, found in its syntax tree. The five grammars name
//! their nodes differently, but spell their operators much alike, so most rules go by the token.

use std::ops::Range;

use tree_sitter::{Node, Parser};

use super::narrowing::Narrowing;
use crate::language::Language;
use crate::model::{SharedSort, readable};

#[rustfmt::skip]
const OPERATORS: &[(&str, &[&str])] = &[
    ("<", &["<=", ">"]), ("<=", &["<", ">="]), (">", &[">=", "<"]), (">=", &[">", "<="]), ("==", &["!="]), ("!=", &["=="]),
    ("+", &["-"]), ("-", &["+"]), ("*", &["+"]), ("/", &["*"]), ("//", &["*"]), ("%", &["/"]),
    ("+=", &["-=", "="]), ("-=", &["+="]), ("*=", &["+="]), ("/=", &["*="]), ("//=", &["*="]), ("%=", &["/="]),
    ("++", &["--"]), ("--", &["++"]), ("&&", &["||"]), ("||", &["&&"]), ("and", &["or"]), ("or", &["and"]),
    ("&", &["|"]), ("|", &["&"]), ("^", &["|"]), ("|=", &["&="]), ("&=", &["|="]), ("^=", &["|="]),
];
#[rustfmt::skip]
const OPERATIONS: &[&str] = &[
    "binary_expression", "binary_operator", "boolean_operator", "comparison_operator", "assignment_expression",
    "augmented_assignment", "compound_assignment_expr", "update_expression",
];
#[rustfmt::skip]
const OPPOSITES: &[[&str; 2]] = &[
    ["min", "max"], ["min_element", "max_element"], ["lower_bound", "upper_bound"], ["bisect_left", "bisect_right"],
    ["true", "false"], ["True", "False"],
];
#[rustfmt::skip]
const NARROWER: &[(&str, &str)] = &[
    ("long long", "int"), ("long long int", "int"), ("long", "int"), ("long int", "int"), ("ll", "int"), ("int64_t", "int"),
    ("unsigned long long", "unsigned"), ("unsigned long", "unsigned"), ("uint64_t", "unsigned"), ("__int128", "long long"),
    ("int", "short"), ("double", "float"), ("long double", "float"),
    ("i128", "i64"), ("u128", "u64"), ("i64", "i32"), ("u64", "u32"), ("i32", "i16"), ("u32", "u16"), ("f64", "f32"),
];
const TYPES: &[&str] =
    &["primitive_type", "sized_type_specifier", "integral_type", "floating_point_type", "type_identifier"];
const INTEGERS: &[&str] = &["number_literal", "integer", "decimal_integer_literal", "integer_literal"];
/// Nothing in these nodes is the program's own logic.
const IGNORED: &[&str] = &[
    "preproc_include",
    "attribute_item",
    "use_declaration",
    "assert_statement",
    "string",
    "static_assert_declaration",
];
const SET_UP: &[&str] = &["sync_with_stdio", ".tie(", "setrecursionlimit", "assert"];
const LONGEST_SHOWN: usize = 60;

pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
    pub line: usize,
    pub column: usize,
    /// The difference reads like `i < n → i <= n`.
    pub difference: String,
    /// If set, the edit only shortens an array, or gives a number that was not a wide one a smaller type.
    pub is_minor: bool,
    /// If set, the edit changes a type, and leaves any `scanf` of it with the old format.
    pub spoils_formats: bool,
    pub narrowing: Option<Narrowing>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Grammar {
    C,
    Cpp,
    Python,
    Java,
    Rust,
}

impl Grammar {
    pub fn of(language: &Language) -> Option<Self> {
        let known = [
            ("a.cpp", Self::Cpp),
            ("a.c", Self::C),
            ("a.py", Self::Python),
            ("a.java", Self::Java),
            ("a.rs", Self::Rust),
        ];
        known.into_iter().find(|(file, _)| language.is_source(file.as_ref())).map(|(_, grammar)| grammar)
    }

    /// Lists the possible edits, in the order of the source.
    pub fn edits(self, source: &[u8]) -> anyhow::Result<Vec<Edit>> {
        let grammar = match self {
            Self::C => tree_sitter_c::LANGUAGE,
            Self::Cpp => tree_sitter_cpp::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Java => tree_sitter_java::LANGUAGE,
            Self::Rust => tree_sitter_rust::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into())?;
        let tree = parser.parse(source, None).ok_or_else(|| anyhow::anyhow!("cannot parse it"))?;
        let (finder, mut edits) = (Finder { grammar: self, source }, Vec::new());
        // Each node comes with its parent, which is slow to look up.
        let mut pending = vec![(tree.root_node(), tree.root_node())];
        while let Some((node, parent)) = pending.pop() {
            if !finder.is_ignored(node) {
                edits.extend(
                    finder.replacements(node, parent).into_iter().map(|text| finder.edit(node, parent, text)),
                );
                let is_one_token = TYPES.contains(&node.kind()) || node.kind() == "boolean_literal";
                pending.extend(
                    node.children(&mut node.walk()).filter(|_| !is_one_token).map(|child| (child, node)),
                );
            }
        }
        edits.order_by_key(|edit| edit.range.start);
        Ok(edits)
    }
}

struct Finder<'a> {
    grammar: Grammar,
    source: &'a [u8],
}

impl Finder<'_> {
    fn text(&self, node: Node<'_>) -> &str {
        str::from_utf8(&self.source[node.byte_range()]).unwrap_or_default()
    }

    fn is_ignored(&self, node: Node<'_>) -> bool {
        let is_set_up = || {
            SET_UP.iter().any(|sign| self.text(node).lines().next().is_some_and(|line| line.contains(sign)))
        };
        IGNORED.contains(&node.kind()) || (node.kind() == "expression_statement" && is_set_up())
    }

    fn replacements(&self, node: Node<'_>, parent: Node<'_>) -> Vec<String> {
        let rules =
            [Self::operator, Self::bound, Self::constant, Self::opposite, Self::narrower, Self::dropped];
        rules.into_iter().flat_map(|rule| rule(self, node, parent)).collect()
    }

    fn operator(&self, node: Node<'_>, parent: Node<'_>) -> Vec<String> {
        let is_negation =
            matches!((node.kind(), parent.kind()), ("!", "unary_expression") | ("not", "not_operator"));
        if is_negation {
            return vec![String::new()];
        }
        // A Rust macro's arguments are bare tokens. There, only spaces tell `a < b` from `Vec<T>`.
        let is_spaced =
            |at: Option<usize>| at.and_then(|at| self.source.get(at)).is_some_and(u8::is_ascii_whitespace);
        let is_in_a_macro = || {
            parent.kind() == "token_tree"
                && is_spaced(node.start_byte().checked_sub(1))
                && is_spaced(Some(node.end_byte()))
        };
        let others = OPERATORS.iter().find(|(operator, _)| {
            *operator == node.kind() && (is_in_a_macro() || OPERATIONS.contains(&parent.kind()))
        });
        let Some((_, others)) = others else { return Vec::new() };
        // A loop that runs backwards, or not at all, fails any case, and an endless one is slow to fail.
        let most = match (is_in_for_header(parent), parent.kind()) {
            (true, "update_expression" | "assignment_expression") => 0,
            (true, _) => 1,
            (false, _) => usize::MAX,
        };
        others.iter().take(most).map(|other| other.to_string()).collect()
    }

    /// Makes a loop take one step too few, and one too many where no operator edit does that.
    fn bound(&self, node: Node<'_>, parent: Node<'_>) -> Vec<String> {
        let is_last = || {
            node.is_named()
                && !INTEGERS.contains(&node.kind())
                && node.next_named_sibling().is_none()
                && node.prev_sibling().is_some()
        };
        let calls_range = || parent.prev_sibling().is_some_and(|function| self.text(function) == "range");
        let follows_less_than = || node.prev_sibling().is_some_and(|operator| operator.kind() == "<");
        let steps: &[&str] = match parent.kind() {
            "binary_expression" if is_last() && follows_less_than() && is_in_for_header(parent) => &["-"],
            "range_expression" if is_last() => &["-", "+"],
            "argument_list" if is_last() && calls_range() => &["-", "+"],
            _ => &[],
        };
        let is_atom = !node.kind().starts_with("binary") && !node.kind().starts_with("conditional");
        let bound = if is_atom { self.text(node).to_owned() } else { format!("({})", self.text(node)) };
        steps.iter().map(|sign| format!("{bound} {sign} 1")).collect()
    }

    fn constant(&self, node: Node<'_>, parent: Node<'_>) -> Vec<String> {
        let Some(text) = INTEGERS.contains(&node.kind()).then(|| self.text(node)) else { return Vec::new() };
        let (digits, suffix) =
            text.split_at(text.find(|c: char| c.is_ascii_alphabetic() || c == '.').unwrap_or(text.len()));
        let is_octal = digits.starts_with('0') && digits.len() > 1;
        let is_plain = !(is_octal || suffix.starts_with(['.', 'e', 'E', 'x', 'X', 'b', 'B', 'o', 'f']));
        let Some(number) = digits.replace(['_', '\''], "").parse::<i64>().ok().filter(|_| is_plain) else {
            return Vec::new();
        };
        let steps: &[i64] = match parent.kind() {
            "field_expression" => &[1],
            // A larger array changes nothing, and one change for each entry of a table is enough.
            "array_declarator" | "dimensions_expr" => &[-1],
            "initializer_list" | "array_initializer" | "list" | "tuple" | "array_expression"
            | "tuple_expression" => &[1],
            _ if number == 0 => &[1],
            _ => &[1, -1],
        };
        steps.iter().filter_map(|step| Some(format!("{}{suffix}", number.checked_add(*step)?))).collect()
    }

    fn opposite(&self, node: Node<'_>, parent: Node<'_>) -> Vec<String> {
        let is_name = matches!(node.kind(), "identifier" | "field_identifier");
        let is_called = || {
            let end = if node.next_sibling().is_some() { node } else { parent };
            end.next_sibling()
                .is_some_and(|next| next.kind().contains("argument") || next.kind() == "token_tree")
                && !parent.kind().contains("declarator")
        };
        let pair = OPPOSITES.iter().find(|pair| pair.contains(&self.text(node)));
        let pair = pair.filter(|_| {
            if is_name { is_called() } else { matches!(node.kind(), "true" | "false" | "boolean_literal") }
        });
        let others = pair.into_iter().flatten().filter(|word| **word != self.text(node));
        others.map(|word| word.to_string()).collect()
    }

    fn narrower(&self, node: Node<'_>, parent: Node<'_>) -> Vec<String> {
        if !TYPES.contains(&node.kind()) {
            return Vec::new();
        }
        let name = self.text(node).split_whitespace().collect::<Vec<_>>().join(" ");
        // Most `int`s count loops or index arrays, and would survive as `short` for no fault of the suite's.
        let holds_a_value = parent.kind().ends_with("declaration")
            && parent.kind() != "parameter_declaration"
            && !is_in_for_header(parent);
        let narrower = NARROWER.iter().find(|(wide, _)| *wide == name && (name != "int" || holds_a_value));
        narrower.map(|(_, narrow)| narrow.to_string()).into_iter().collect()
    }

    fn dropped(&self, node: Node<'_>, parent: Node<'_>) -> Vec<String> {
        let is_droppable = match node.kind() {
            "expression_statement" if self.grammar == Grammar::Python => {
                node.child(0).is_some_and(|inner| inner.kind() != "string")
            }
            "expression_statement" => self.text(node).ends_with(';') && self.text(node) != ";",
            "break_statement" | "continue_statement" => true,
            "return_statement" => node.named_child_count() == 0,
            _ => false,
        };
        let nothing = match self.grammar {
            Grammar::Python => "pass",
            Grammar::Rust => "();",
            Grammar::C | Grammar::Cpp | Grammar::Java => ";",
        };
        Vec::from_iter((is_droppable && node != parent).then(|| nothing.to_owned()))
    }

    fn edit(&self, node: Node<'_>, parent: Node<'_>, text: String) -> Edit {
        let range = node.byte_range();
        let line_start = memchr::memrchr(b'\n', &self.source[..range.start]).map_or(0, |at| at + 1);
        let is_statement = node.kind().ends_with("statement");
        let stands_alone = is_statement || parent.byte_range().len() > LONGEST_SHOWN;
        let around = if stands_alone { range.clone() } else { parent.byte_range() };
        let before = readable(&self.source[around.start..range.start]);
        let after = readable(&self.source[range.end..around.end]);
        let shown = |middle: &str| {
            let line = format!("{before}{middle}{after}").split_whitespace().collect::<Vec<_>>().join(" ");
            let end = line.floor_char_boundary(LONGEST_SHOWN + 10);
            format!("{}{}", &line[..end], if end < line.len() { "…" } else { "" })
        };
        let old = shown(&readable(&self.source[range.clone()]));
        let new = if is_statement { "(dropped)".to_owned() } else { shown(&text) };
        // The lines that follow keep their numbers, so that equal code is compiled to equal bytes.
        let line_breaks = if is_statement { node.end_position().row - node.start_position().row } else { 0 };
        let is_type = TYPES.contains(&node.kind());
        Edit {
            line: node.start_position().row + 1,
            column: readable(&self.source[line_start..range.start]).chars().count() + 1,
            difference: format!("{old} → {new}"),
            is_minor: (is_type && ["short", "i16", "u16", "float", "f32"].contains(&&*text))
                || ["array_declarator", "dimensions_expr"].contains(&parent.kind()),
            spoils_formats: is_type && memchr::memmem::find(self.source, b"scanf").is_some(),
            narrowing: is_type.then(|| Narrowing::of(parent, &text, self.source)).flatten(),
            text: text + &"\n".repeat(line_breaks),
            range,
        }
    }
}

fn is_in_for_header(node: Node<'_>) -> bool {
    node.parent().is_some_and(|parent| {
        parent.kind() == "for_statement" && parent.child_by_field_name("body") != Some(node)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_gets_each_kind_of_fault() {
        let sources = [
            (
                Grammar::C,
                "long f(int n) { int t[4] = {0, 1}; long long s = 0; for (int i = 0; i < n; i++) if (!t[i] && s != 2) s += max(i, n); return s; }",
            ),
            (
                Grammar::Cpp,
                "#include <map>\nint main() { cin.tie(0); vector<ll> v; bool b = true; while (x >= 3) { y = std::min(x * 2, v.max()); break; } }",
            ),
            (
                Grammar::Python,
                "def f(n):\n    'doc 1'\n    assert n > 0\n    for i in range(n // 2):\n        if not i or i <= n: s += min(i, 7)\n    return True\n",
            ),
            (
                Grammar::Java,
                "class A { long f(int n) { int[] a = new int[9]; for (int i = 1; i <= n; i++) s = Math.max(s, i % 2L); return s; } }",
            ),
            (
                Grammar::Rust,
                "fn f(n: usize) -> i64 { let mut b = false; for i in 0..n { if i > 1_0 { s += a.max(i); } } print!(\"{}\", a.min(&b) >= -s); s - 1i64 }",
            ),
        ];
        let listed = |(grammar, source): (Grammar, &str)| {
            let line = |edit: &Edit| format!("{}:{} {}\n", edit.line, edit.column, edit.difference);
            grammar.edits(source.as_bytes()).unwrap().iter().map(line).collect::<String>()
        };
        insta::assert_snapshot!(sources.map(listed).join("\n"));
    }
}
