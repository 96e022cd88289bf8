//! Finds signs that a checker's exit code is not its verdict, under testlib's protocol, where a crash
//! looks like a rejection and any other clean end like an acceptance.

use std::sync::LazyLock;

use regex::Regex;

use super::protocol::Reply;

/// Runtimes and shells print these when a program fails. They then exit with 1 or 2.
#[rustfmt::skip]
const CRASHES: &[&str] = &[
    "Traceback (most recent call last):\n", "\nSyntaxError: ", "\nIndentationError: ", "\nException in thread ", "\nNode.js v",
    "\npanic: ", "\nfatal error: ", ": syntax error near ", ": syntax error: ", ": Syntax error: ", "\nusage: ",
];
/// A shell names the script and the line of a command that it cannot start, and then goes on with the script.
static FAILED_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?m)^\S+: (line )?\d+: \S+: (not found|command not found|No such file or directory|Permission denied)$";
    Regex::new(pattern).expect("the pattern is valid")
});
/// An interactor that dies of one of these met the end of a solver's output, as a testlib one would with exit code 8.
const ENDS_OF_INPUT: &[&str] = &["EOFError", "NoSuchElementException"];
/// testlib starts its message with one of these when it has rejected an output.
const REJECTIONS: &[&str] = &["wrong answer", "wrong output format", "unexpected eof"];
/// A checker that prints its verdict, and does not exit with it, starts a rejection with one of these.
const VERDICTS: &[&str] = &["wrong", "wa", "incorrect", "fail", "failed", "rejected", "mismatch"];

/// Returns a phrase that follows the program's role. A checker may quote the output, so a sign that
/// `is_in_output` is ignored. `solver_ended` says that an interactor may have met the end of its input.
pub fn find(reply: &Reply, is_in_output: &dyn Fn(&str) -> bool, solver_ended: bool) -> Option<&'static str> {
    let stderr = format!("\n{}", reply.stderr);
    let starts_with =
        |words: &&str| stderr.get(1..=words.len()).is_some_and(|start| start.eq_ignore_ascii_case(words));
    // Most replies have no such line, and then the pattern is never compiled.
    let could_fail = ["not found", "No such", "denied"].iter().any(|words| stderr.contains(words));
    if could_fail && FAILED_COMMAND.find_iter(&stderr).any(|line| !is_in_output(line.as_str())) {
        return Some("has a command that cannot be run");
    }
    if matches!(reply.code, 1 | 2 | 8) && REJECTIONS.iter().any(starts_with) {
        return None;
    }
    let says = |sign: &str| stderr.contains(sign) && !is_in_output(sign.trim());
    let mut lines = reply.stdout.lines().chain(reply.stderr.lines()).filter(|line| !line.is_empty());
    if CRASHES.iter().any(|sign| says(sign)) && !(solver_ended && ENDS_OF_INPUT.iter().any(|sign| says(sign)))
    {
        Some("crashed")
    } else if says("\npartially correct (") {
        // `_pc(n)` exits with n, which would pass for any other reply, and judges disagree on what n means.
        Some("used _pc, which has no agreed scale; use quitp with a score from 0 to 1")
    } else if reply.code != 0 {
        None
    } else if says("\ntranslate:")
        || reply.stdout.trim().parse().is_ok_and(|score: f64| (0.0..1.0).contains(&score))
    {
        Some(
            "exited with 0, which accepts, but printed a score as CMS's checkers do; it may need --protocol cms",
        )
    } else if lines.clone().any(|line| is_zero_score(line) && !is_in_output(line.trim())) {
        Some(
            "exited with 0, which accepts, but printed a score of 0; have it exit with 1 for an output that earns nothing",
        )
    } else if lines.any(|line| is_a_rejection(line) && !is_in_output(line.trim())) {
        Some("exited with 0, which accepts, but printed a rejection; have it exit with 1 for a wrong output")
    } else {
        None
    }
}

/// Recognises `Score = 0`, `Score: 0/10` and `{"score": 0}`, which scorers print for an illegal output.
fn is_zero_score(line: &str) -> bool {
    line.split_once(['=', ':']).is_some_and(|(name, value)| {
        let value = value.split(['/', ',', '}']).next().unwrap_or(value);
        name.trim_matches([' ', '{', '"']).eq_ignore_ascii_case("score") && value.trim().parse() == Ok(0.0)
    })
}

/// A count such as `failed: 0` is no rejection.
fn is_a_rejection(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    let words: Vec<&str> =
        line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let verdict = words.strip_prefix(&["test"]).unwrap_or(&words);
    matches!(verdict, ["no" | "false"])
        || (verdict.first().is_some_and(|word| VERDICTS.contains(word))
            && !(verdict.len() <= 3 && verdict.ends_with(&["0"])))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_checkers_own_messages_are_signs() {
        for (code, stdout, stderr, output, expected) in [
            (0, "", "ok 1 number", "3", None),
            (0, "Score = 12\n", "", "3", None),
            (0, "Score = 0\n", "", "3", Some("printed a score of 0")),
            (0, "", "out of range\nscore: 0.0\n", "3", Some("printed a score of 0")),
            (0, "Score = 0\n", "", "Score = 0", None),
            (0, "Score: 0/10\n", "", "3", Some("printed a score of 0")),
            (0, "{\"score\": 0, \"why\": 1}", "", "3", Some("printed a score of 0")),
            (0, "Wrong answer: expected 3, found 0\n", "", "0", Some("printed a rejection")),
            (0, "", "Test FAILED", "4", Some("printed a rejection")),
            (0, "NO\n", "", "4", Some("printed a rejection")),
            (0, "NO\n", "", "NO", None),
            (0, "no errors\nfailed: 0\n", "ok wrong is right", "3", None),
            (0, "0.0\n", "", "3", Some("--protocol cms")),
            (0, "1.0\n", "translate:success\n", "3", Some("--protocol cms")),
            (0, "", "partially correct (0) none", "3", Some("_pc")),
            (1, "", "Traceback (most recent call last):\n  File", "3", Some("crashed")),
            (2, "", "check.sh: 3: Syntax error: end of file", "3", Some("crashed")),
            (1, "", "check.sh: 2: numdif: not found\nwrong answer", "3", Some("cannot be run")),
            (0, "", "./check.sh: line 2: numdif: command not found\n", "3", Some("cannot be run")),
            (1, "", "edge 3: not found", "3", None),
            (1, "", "a: 1: b: not found", "a: 1: b: not found", None),
            (1, "", "wrong answer found 'x: syntax error: y'", "", None),
            (1, "", "got a: syntax error: b", "a: syntax error: b", None),
            (1, "", "got\nusage: me\npartially correct (1)", "\nusage: me\npartially correct (1)", None),
        ] {
            let reply = Reply { code, stdout: stdout.into(), stderr: stderr.into(), ..Reply::default() };
            let found = find(&reply, &|text| output.contains(text), false);
            assert_eq!(found.is_some(), expected.is_some(), "{stdout} {stderr}");
            assert!(found.unwrap_or_default().contains(expected.unwrap_or_default()), "{found:?}");
        }
    }
}
