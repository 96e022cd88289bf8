//! Tells a source file from a list of names.

use std::sync::LazyLock;

use regex::Regex;

/// Each alternative is a line that code has and a name does not: a keyword, a call, an assignment or a brace.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    let keywords =
        "import|from|def|#include|#define|using|package|public|return|for|while|if|int|fn|func|let|const";
    let pattern = format!(r"^({keywords})[ (<]|^#!|^[a-z_][a-z_.:!]*\(|^[\w, \[\]]+ [-+*]?= |[{{}}];?$|\);$");
    Regex::new(&pattern).expect("the pattern is valid")
});

pub fn is_code(text: &str) -> bool {
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("# "));
    let lines = Vec::from_iter(lines.take(100));
    3 * lines.iter().filter(|line| CODE.is_match(line)).count() > lines.len()
}

#[cfg(test)]
mod tests {
    use super::is_code;

    #[test]
    fn a_program_is_no_roster() {
        for code in [
            "print(3)",
            "# sums\nimport sys\nx = input()\nmain",
            "#include <stdio.h>\nint main() {\nputs(\"a\");\n}",
        ] {
            assert!(is_code(code), "{code}");
        }
        for names in [
            "김철수(20231234)\nKim (2)",
            "=bo\ncy",
            "name;id\nInt Ann;1;",
            "Fordham\ndefne\nif",
            "Ann B <a@example.com>",
        ] {
            assert!(!is_code(names), "{names}");
        }
    }
}
