use crate::support::*;

#[test]
fn bash_completes_commands_and_options() {
    let script = r#"source <($DOCKET completions bash)
        try() { COMP_WORDS=(docket "$@"); COMP_CWORD=$#; _docket docket "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"; }
        try val; try grade --gradeb"#;
    let scratch = Scratch::new();
    assert_eq!(Outcome::of(scratch.command("bash").args(["-c", script])).out, "validate\n--gradebook\n");
    scratch.docket("completions zsh").exits(0).prints("#compdef docket");
    scratch.docket("completions fish").exits(0).prints("complete -c docket");
    scratch.docket("completions csh").exits(2).says("possible values");
}

#[test]
fn each_command_has_a_man_page() {
    let scratch = Scratch::new();
    scratch.docket("man").exits(0).prints(".TH docket 1").prints("docket\\-grade(1)");
    scratch.docket("man --out man/man1").exits(0);
    assert!(scratch.read("man/man1/docket-grade.1").contains("\\-\\-gradebook"));
}

#[test]
fn short_help_has_the_common_options_and_long_help_all() {
    let scratch = Scratch::new();
    assert!(scratch.docket("--help").prints("Grade a class:").out.lines().count() < 24);
    for command in ["run", "grade", "validate", "compare", "stress"] {
        let (short, long) =
            (scratch.docket(&format!("{command} -h")), scratch.docket(&format!("{command} --help")));
        assert!(!short.prints("--time-limit").prints("--help").out.contains("--ok-exit"));
        long.prints("--time-limit").prints("--ok-exit");
    }
}
