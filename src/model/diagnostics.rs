/// Finds the line that names the error in the output of a compiler or a runtime.
pub fn error_line(output: &str) -> Option<&str> {
    // gcc and javac print `error:`, and rustc `error[E0308]`. Python and Node end an exception's name in `Error`.
    let is_diagnostic =
        |line: &&str| line.starts_with("error") || line.contains("error:") || line.contains("Error:");
    output
        .lines()
        .find(is_diagnostic)
        .or_else(|| output.lines().rfind(|line| line.trim_end().ends_with("Error")))
}

#[test]
fn the_diagnostic_is_chosen_over_the_code_that_it_quotes() {
    assert_eq!(
        error_line("a.c: In function 'f':\na.c:1: error: x\na.c:2: error: y"),
        Some("a.c:1: error: x")
    );
    assert_eq!(error_line("  raise ValueError(n)\nValueError: 3"), Some("ValueError: 3"));
    assert_eq!(error_line("  raise KeyError\nKeyError"), Some("KeyError"));
    assert_eq!(error_line("  mirror(errors)"), None);
}
