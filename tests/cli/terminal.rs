//! Tests the terminal output.

use std::process::Stdio;

use crate::support::*;

/// Returns the summary without the parts that vary between runs: times, sizes, the binary's path and padding.
pub fn steady(summary: &str) -> String {
    let words = |line: &str| {
        let mut words: Vec<&str> = line.split_whitespace().collect();
        for index in 1..words.len() {
            if ["µs", "ms", "s", "MiB"].contains(&words[index].trim_end_matches([',', ')'])) {
                (words[index - 1], words[index]) = ("_", "");
            }
        }
        words.retain(|word| !word.is_empty());
        words.join(" ") + "\n"
    };
    summary.replace(DOCKET, "docket").lines().filter(|line| !line.starts_with("Slowest")).map(words).collect()
}

#[test]
fn several_strategies_give_a_table_and_each_failure_is_explained() {
    let scratch = Scratch::new();
    scratch.case("small/1", EMPTY_BOARD, "4").case("small/2", "1 3\n0 0 0\n", "3");
    let outcome = scratch.docket("run -s base4 --cmd 'echo 4'");
    insta::assert_snapshot!(steady(&outcome.exits(1).out));
}

#[test]
fn the_summary_fits_one_screen_however_much_fails() {
    let scratch = Scratch::new();
    for name in 0..1200 {
        scratch.case(&name.to_string(), EMPTY_BOARD, name.to_string());
    }
    let outcome = scratch.docket("run -s base4");
    outcome.prints("1 AC, 1,199 WA").prints("1,196 more failures").prints("Slowest: ").prints("Median");
    assert!(outcome.out.lines().count() <= 24, "{}", outcome.out);
    let verbose = scratch.docket("run -s base4 --verbose");
    assert_eq!(verbose.out.matches(", got 4\n").count(), 1199);
}

#[test]
fn users_text_cannot_steer_the_terminal() {
    let scratch = Scratch::new();
    scratch.case("a\x1b[2J\n", "", "3").write("said", "\x1b]0;title\x07\u{9b}");
    for command in ["'cat said'", "\"sh -c 'cat said >&2; exit 1'\""] {
        let outcome = scratch.shell(&format!("CLICOLOR_FORCE=1 $DOCKET run --cmd {command}"));
        outcome.prints(r"a\x1B[2J\n").prints(r"\x1B]0;title\x07\u{9b}");
        assert!(!outcome.out.contains("\x1b[2J") && !outcome.out.contains(['\x07', '\u{9b}']));
    }
}

fn on_a_terminal(environment: &str) -> String {
    let scratch = Scratch::new();
    for name in 1..=4 {
        scratch.case(&name.to_string(), "0.3", "never");
    }
    let script =
        "import os, pty; pty.spawn([os.environ['DOCKET'], 'run', '--cmd', 'xargs sleep', '-j', '1'])";
    scratch.shell(&format!("{environment} python3 -c \"{script}\"")).out
}

fn has_colour(screen: &str) -> bool {
    screen
        .split("\x1b[")
        .skip(1)
        .any(|rest| rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').starts_with('m'))
}

#[test]
fn a_terminal_gets_a_bar_with_counts_failures_and_time_left() {
    let screen = on_a_terminal("");
    assert!(has_colour(&screen) && screen.contains(" left "), "{screen}");
    assert!(
        (1..4)
            .any(|done| screen.contains(&format!("{done}/4")) && screen.contains(&format!("{done} failed"))),
        "{screen}"
    );
}

#[test]
fn ctrl_c_leaves_no_bar_on_the_screen() {
    let scratch = Scratch::new();
    scratch.case("1", "0", "").case("2", "30", "").write(
        "interrupt.py",
        r"import os, pty
keys = [b'\x03']
def read(terminal):
    shown = os.read(terminal, 4096)
    if b'1/2' in shown and keys:
        os.write(terminal, keys.pop())
    return shown
pty.spawn([os.environ['DOCKET'], 'run', '--cmd', 'xargs sleep', '-j', '1', '--time-limit', '60'], read)",
    );
    let mut terminal = vt100::Parser::default();
    terminal.process(scratch.shell("python3 interrupt.py").out.as_bytes());
    let screen = terminal.screen().contents();
    assert!(screen.contains("Interrupted") && !screen.contains(" left "), "{screen}");
}

#[test]
fn no_color_is_honoured_and_a_pipe_gets_no_escapes() {
    let screen = on_a_terminal("NO_COLOR=1");
    assert!(!has_colour(&screen) && screen.contains("/4"), "{screen}");
    let piped = Scratch::sums().docket("run --cmd cat");
    assert!(!(piped.out + &piped.err).contains('\x1b'));
}

#[test]
fn a_closed_pipe_ends_docket_quietly_and_keeps_the_exit_code() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let scratch = Scratch::sums();
    let outcome =
        Outcome::of(scratch.command(DOCKET).args(["run", "--cmd", "cat"]).stdout(Stdio::from(writer)));
    assert_eq!(outcome.exits(1).err, "");
}
