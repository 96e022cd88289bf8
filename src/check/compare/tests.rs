use std::io::{BufReader, Read};

use bigdecimal::BigDecimal;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::problem::{Spacing, Tolerance};

fn rule(mode: Mode) -> Rule {
    Rule::plain(mode)
}

fn near(absolute: Option<f64>, relative: Option<f64>) -> Rule {
    Rule { absolute: absolute.map(Tolerance), relative: relative.map(Tolerance), ..rule(Mode::Tokens) }
}

fn kattis(flags: &str) -> Rule {
    rule(Mode::Kattis).with_kattis_flags(&shlex::split(flags).unwrap()).unwrap()
}

fn difference(rule: Rule, answer: impl AsRef<[u8]>, output: impl AsRef<[u8]>) -> Option<String> {
    let [answer, output] = [answer.as_ref(), output.as_ref()].map(|bytes| Content::of_stream(bytes).unwrap());
    rule.difference(&answer, &output).unwrap().map(|difference| difference.to_string())
}

/// Applies the rules as the manual states them, on whole strings.
fn naive(rule: &Rule, answer: &str, output: &str) -> bool {
    let is_blank = |c: char| " \t\n\x0b\x0c\r".contains(c);
    let pieces = |text: &str| -> Vec<String> {
        let words = |text: &str| {
            text.split(is_blank).filter(|word| !word.is_empty()).map(str::to_owned).collect::<Vec<_>>()
        };
        match rule.spacing {
            Spacing::None => words(text),
            Spacing::LineBreaks => text
                .trim_end_matches(is_blank)
                .split('\n')
                .flat_map(|line| [words(line), vec!["\n".into()]].concat())
                .collect(),
            Spacing::All => text
                .as_bytes()
                .chunk_by(|&a, &b| !is_blank(a.into()) && !is_blank(b.into()))
                .map(|piece| String::from_utf8_lossy(piece).into())
                .collect(),
        }
    };
    let double = |token: &str| token.parse::<f64>().ok().filter(|_| !token.contains(['n', 'N']));
    let is_integer = |token: &str| !token.contains(['.', 'e', 'E']);
    let doubles = |a: &str, b: &str| double(a).zip(double(b)).filter(|_| rule.reads_numbers());
    let passes = |(expected, got): (&String, &String)| match doubles(expected, got) {
        _ if expected == got || (rule.ignore_case && expected.eq_ignore_ascii_case(got)) => true,
        None => false,
        Some((a, b)) if rule.mode == Mode::Kattis => {
            let is_near = rule.absolute.is_some_and(|most| (a - b).abs() <= most.0)
                || rule.relative.is_some_and(|most| (a - b).abs() <= most.0 * a.abs());
            a.is_finite() && b.is_finite() && is_near
        }
        Some(_) => {
            let exact = |text: &str| text.parse::<BigDecimal>().unwrap();
            let most =
                |tolerance: Option<Tolerance>| exact(&tolerance.map_or(0.0, |most| most.0).to_string());
            let error = (exact(expected) - exact(got)).abs();
            let allowed = most(rule.absolute).max(most(rule.relative) * exact(expected).abs());
            error <= if is_integer(expected) && is_integer(got) { 0.into() } else { allowed }
        }
    };
    let (expected, got) = (pieces(answer), pieces(output));
    expected.len() == got.len() && expected.iter().zip(&got).all(passes)
}

fn rules() -> impl Strategy<Value = Rule> {
    let tolerance = || prop::option::of(prop::sample::select(&[0.0, 0.1, 0.5, 1.0]).prop_map(Tolerance));
    let mut bases = Vec::from([Mode::Tokens, Mode::Lines, Mode::Exact].map(rule));
    bases.extend(["", "space_change_sensitive"].map(kattis));
    (prop::sample::select(bases), any::<bool>(), tolerance(), tolerance())
        .prop_map(|(base, ignore_case, absolute, relative)| Rule { ignore_case, absolute, relative, ..base })
}

/// Generates two texts that are mostly equal, and otherwise close.
fn texts() -> impl Strategy<Value = (String, String)> {
    let token = || prop_oneof![4 => "[-+]?[01]{0,2}(\\.[0-4]{0,2})?", 1 => "[01]\\.?[eE][-+]?[01]?", 1 => "[aA]{1,2}|nan|inf|1{70}"];
    let space = || "[ \n]{1,2}|\r\n|\t|\x0b";
    let pair = |side: BoxedStrategy<String>| (side.clone(), prop::option::weighted(0.3, side));
    prop::collection::vec([pair(token().boxed()), pair(space().boxed())], 0..5).prop_map(|pieces| {
        let pieces = pieces.concat();
        let pieces = &pieces[..pieces.len() - pieces.len() / 2 % 2];
        pieces.iter().map(|(ours, theirs)| (ours.as_str(), theirs.as_deref().unwrap_or(ours))).unzip()
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn streaming_agrees_with_the_naive_version_at_every_chunk_boundary(rule in rules(), (answer, output) in texts()) {
        let (a, b) = (answer.as_bytes(), output.as_bytes());
        let whole = stream::mismatch(&rule, a, b).unwrap();
        prop_assert_eq!(whole.is_none(), naive(&rule, &answer, &output));
        for (i, j) in (0..=a.len().min(24)).flat_map(|i| (0..=b.len().min(24)).map(move |j| (i, j))) {
            prop_assert_eq!(&stream::mismatch(&rule, a[..i].chain(&a[i..]), b[..j].chain(&b[j..])).unwrap(), &whole);
        }
        for size in 1..=a.len().max(b.len()) {
            let [a, b] = [a, b].map(|bytes| BufReader::with_capacity(size, bytes));
            prop_assert_eq!(&stream::mismatch(&rule, a, b).unwrap(), &whole);
        }
    }

    #[test]
    fn the_fast_path_skips_no_difference_in_long_texts(rule in rules(), seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let gaps = [&[" ", "\t"][..], &[" ", "\n"], &["\n", "\r\n", " \n"], &[" ", "  ", "\n\n"]][rng.usize(..4)];
        let (count, odds) = (rng.usize(..200), [2, 50][rng.usize(..2)]);
        let (mut answer, mut output) = (String::new(), String::new());
        for _ in 0..count {
            let token = (rng.u64(..) >> rng.u32(..64)).to_string();
            answer += &(token.clone() + gaps[0]);
            output += &(token + if rng.u8(..odds) == 0 { rng.choice(gaps).unwrap() } else { gaps[0] });
        }
        if count > 0 && rng.bool() {
            let at = rng.usize(..output.len());
            output.replace_range(at..at + rng.usize(..2), ["", " ", "\n", "7", "\0"][rng.usize(..5)]);
        }
        let (a, b) = (answer.as_bytes(), output.as_bytes());
        let whole = stream::mismatch(&rule, a, b).unwrap();
        prop_assert_eq!(whole.is_none(), naive(&rule, &answer, &output));
        for size in [1, 100, 257] {
            let [a, b] = [a, b].map(|bytes| BufReader::with_capacity(size, bytes));
            prop_assert_eq!(&stream::mismatch(&rule, a, b).unwrap(), &whole);
        }
    }

    #[test]
    fn a_tolerance_is_applied_without_rounding(
        rule in rules(),
        [answer, output] in prop::array::uniform2("-?0{0,2}(10{20})?[0-2]?\\.[0-5](0{19}[01])?(e-?(1|400))?"),
    ) {
        prop_assert_eq!(difference(rule, &answer, &output).is_none(), naive(&rule, &answer, &output));
    }
}

#[test]
fn numbers_pass_only_when_they_should() {
    let (long, both) = ("9".repeat(100_000), near(Some(1e-6), Some(1e-6)));
    for (rule, answer, output, passes) in [
        (near(Some(0.1), None), "0.3", "0.4", true),
        (near(Some(0.1), None), "0.3", "0.40000000000000000001", false),
        (near(None, Some(0.1)), "0", "1e-999", false),
        (near(Some(0.5), None), "9007199254740993.0", "9007199254740992.0", false),
        (near(Some(0.5), None), &format!("{long}1.0"), &format!("{long}2.0"), false),
        (both, "2", "2.0000001", true),
        (both, "7", "+007", true),
        (both, "0", "-0", true),
        (both, "5000000", "5000001", false),
        (both, &format!("{long}1"), &format!("{long}2"), false),
        (both, &format!("{long}1"), &format!("0{long}1"), true),
        (both, "1", &format!("0.{long}"), true),
        (both, "1e400", "1.0000001e400", true),
        (both, "1e400", "2e400", false),
        (both, "1", "1e999999999999", false),
        (both, "0.0", "1e-999999999999", true),
        (both, "1e99999999999999999999", "1e99999999999999999998", false),
        (both, "2.5", "nan", false),
        (both, "nan", "0", false),
        (both, "inf", "1e999", false),
        (both, "16.0", "0x10", false),
        (both, "1.0", "1e", false),
        (both, "0.0", "", false),
        (kattis("float_tolerance 1e-6"), "5000000", "5000001", true),
        (kattis("float_tolerance 1e-6"), "1e400", "2e400", false),
    ] {
        assert_eq!(difference(rule, answer, output).is_none(), passes, "{answer:.30} {output:.30}");
    }
}

#[test]
fn a_failure_gives_its_place_both_sides_and_the_option_that_would_accept_it() {
    let [tokens, lines, exact] = [Mode::Tokens, Mode::Lines, Mode::Exact].map(rule);
    for (rule, answer, output, message) in [
        (tokens, "1\n2 3 4", "1\n2 3 5", "line 2, token 3: expected 4, got 5"),
        (tokens, "1\n2", "1", "line 2, token 1: expected 2, got the end of the output"),
        (tokens, "1", "1 \0", r"line 1, token 2: expected the end of the output, got \x00"),
        (tokens, "Yes 1", "YES 2", "line 1, token 1: expected Yes, got YES"),
        (tokens, "Yes", "YES", "line 1, token 1: expected Yes, got YES (--ignore-case would accept it)"),
        (
            tokens,
            "0.333333",
            "0.3333",
            "line 1, token 1: expected 0.333333, got 0.3333 (--tolerance 1e-4 would accept it)",
        ),
        (tokens, "1000", "1001", "line 1, token 1: expected 1000, got 1001"),
        (
            lines,
            "4 5",
            "4\n5",
            "line 2, token 1: expected no line break before 5, got 1 line break before 5 (--compare tokens would accept it)",
        ),
        (
            exact,
            "7\n",
            "7",
            "line 1, token 2: expected a line break, got the end of the output (--compare trailing would accept it)",
        ),
        (
            exact,
            "a\r\n",
            "A\n",
            "line 1, token 1: expected a, got A (--compare trailing --ignore-case would accept it)",
        ),
        (exact, " #\n##\n", "#\n##\n", "line 1, token 1: expected a space, got #"),
        (rule(Mode::Trailing), " #\n##\n", "#\n##\n", "line 1, token 1: expected a space, got #"),
        (kattis("space_change_sensitive"), " #\n", "#\n", "line 1, token 1: expected a space, got #"),
        (rule(Mode::Numbers), "3\n-4.5", "Sum: 3\nMean: 4.5", "line 2, token 1: expected -4.5, got 4.5"),
        (
            kattis("case_sensitive"),
            "a",
            "A",
            "line 1, token 1: expected a, got A (leaving out case_sensitive would accept it)",
        ),
        (
            kattis(""),
            "1",
            "1.0",
            "line 1, token 1: expected 1, got 1.0 (float_tolerance 1e-12 would accept it)",
        ),
    ] {
        assert_eq!(difference(rule, answer, output).unwrap(), message);
    }
}

#[test]
fn trailing_forgives_only_what_cannot_be_seen() {
    let passes = |output: &str| difference(rule(Mode::Trailing), " #\n\n# #\n", output).is_none();
    for output in [" #\n\n# #", " # \t\r\n \r\n# #\r\n\r\n \n", "\u{feff} #\n\n# #\n"] {
        assert!(passes(output), "{output:?}");
    }
    for output in ["#\n\n# #\n", " #\n# #\n", "\n #\n\n# #\n", " #\n\n#  #\n", "\t#\n\n# #\n", ""] {
        assert!(!passes(output), "{output:?}");
    }
    let long = "7 \n".repeat(100_000);
    assert_eq!(difference(rule(Mode::Trailing), long.replace(' ', ""), long), None);
}

#[test]
fn numbers_are_compared_in_order_and_by_value() {
    let passes = |answer, output| difference(rule(Mode::Numbers), answer, output).is_none();
    for (answer, output) in [
        ("3 -4.5", "Sum: 3, and the mean is -4.50."),
        ("-5 1000 0.5", "owes -$5.00\n(1e3, .5)"),
        ("-2 7 0", "x=−2;y=+007 -0.0"),
        ("5 1 9", "wait...5 of 1..9"),
    ] {
        assert!(passes(answer, output), "{output}");
    }
    for (answer, output) in
        [("3 -4.5", "3, 4.5"), ("1 2", "2 1"), ("1", "1 1"), ("12", "1 2"), ("3+4i", "3-4i")]
    {
        assert!(!passes(answer, output), "{output}");
    }
    let near = Rule { absolute: Some(Tolerance(0.01)), ..rule(Mode::Numbers) };
    assert_eq!(
        ["is 0.33.", "is 0.3."].map(|output| difference(near, "0.333", output).is_none()),
        [true, false]
    );
}

#[test]
fn an_excerpt_of_a_long_token_shows_where_it_differs() {
    let [answer, output] = ["나", "다"].map(|middle| format!("1\n2 {0}{middle}{0}", "가".repeat(100_000)));
    let around = |middle| format!("…{}{middle}{}…", "가".repeat(7), "가".repeat(8));
    let message = format!("line 2, token 2: expected {}, got {}", around("나"), around("다"));
    assert_eq!(difference(rule(Mode::Tokens), answer, output).unwrap(), message);
}

#[test]
fn windows_text_is_clean_text_except_where_bytes_are_the_rule() {
    let utf16: Vec<u8> = "\u{feff}1 가\r\n2".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for windows in ["\u{feff}1 가\r\n2\r\n".as_bytes(), &utf16] {
        for (mode, as_answer, as_output) in [
            (Mode::Tokens, true, true),
            (Mode::Lines, true, true),
            (Mode::Kattis, true, false),
            (Mode::Exact, false, false),
        ] {
            assert_eq!(difference(rule(mode), windows, "1 가\n2\n").is_none(), as_answer, "{mode:?}");
            assert_eq!(difference(rule(mode), "1 가\n2\n", windows).is_none(), as_output, "{mode:?}");
            assert_eq!(difference(rule(mode), windows, windows), None);
        }
    }
    assert_eq!(difference(rule(Mode::Lines), "1\r2\r", "1\n2"), None);
    assert!(difference(rule(Mode::Lines), "1\r2\r", "1 2").is_some());
    assert!(difference(rule(Mode::Tokens), b"\xfd", b"\xfe").is_some());
}
