//! Where only letter case, white space or rounding differs, finds the options that would accept an
//! output. Each is tried on the whole of it, so a hint is never a guess.

use std::io;

use super::Mode;
use crate::content::Content;
use crate::problem::{Rule, Spacing, Tolerance};

/// A larger error than the last is no matter of rounding.
const TOLERANCES: [f64; 7] = [1e-12, 1e-9, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2];

pub fn options_that_accept(rule: &Rule, answer: &Content, output: &Content) -> io::Result<Option<String>> {
    let accepts = |rule: Rule| rule.on_text(answer, output, |answer, output| rule.matches(answer, output));
    let within = |rule: Rule, error: f64| Rule {
        absolute: Some(Tolerance(error)),
        relative: Some(Tolerance(error)),
        ..rule
    };
    let in_mode = |rule: Rule, mode| Rule::plain(mode).forgiving(rule.leniency());

    // Start from the most lenient rule, and give back each leniency that is not needed.
    let own_tolerance = Rule { ignore_case: true, ..in_mode(*rule, Mode::Tokens) };
    let mut lenient = own_tolerance;
    if !accepts(own_tolerance)? {
        if !accepts(within(own_tolerance, TOLERANCES[TOLERANCES.len() - 1]))? {
            return Ok(None);
        }
        lenient = first_accepting(TOLERANCES.map(|error| within(own_tolerance, error)), &accepts)?
            .unwrap_or(lenient);
    }
    lenient =
        first_accepting([Rule { ignore_case: rule.ignore_case, ..lenient }], &accepts)?.unwrap_or(lenient);
    let own_mode = Rule { mode: rule.mode, spacing: rule.spacing, ..lenient };
    let looser = if rule.mode == Mode::Kattis {
        Rule { spacing: Spacing::None, ..own_mode }
    } else {
        in_mode(lenient, Mode::Lines)
    };
    // `exact` takes no options.
    let modes = [own_mode, looser].into_iter().filter(|rule| rule.mode != Mode::Exact);
    lenient = first_accepting(modes, &accepts)?.unwrap_or(lenient);

    let is_kattis = lenient.mode == Mode::Kattis;
    let tolerance =
        lenient.absolute.filter(|_| (lenient.absolute, lenient.relative) != (rule.absolute, rule.relative));
    let options = [
        (lenient.mode != rule.mode).then(|| {
            if lenient.mode == Mode::Lines { "--compare lines" } else { "--compare tokens" }.to_owned()
        }),
        (is_kattis && lenient.spacing != rule.spacing)
            .then(|| "leaving out space_change_sensitive".to_owned()),
        (lenient.ignore_case != rule.ignore_case)
            .then(|| if is_kattis { "leaving out case_sensitive" } else { "--ignore-case" }.to_owned()),
        tolerance.map(|Tolerance(error)| {
            format!("{} {error:e}", if is_kattis { "float_tolerance" } else { "--tolerance" })
        }),
    ];
    let options: Vec<String> = options.into_iter().flatten().collect();
    Ok((!options.is_empty()).then(|| options.join(if is_kattis { " and " } else { " " })))
}

fn first_accepting(
    rules: impl IntoIterator<Item = Rule>,
    accepts: &impl Fn(Rule) -> io::Result<bool>,
) -> io::Result<Option<Rule>> {
    rules.into_iter().find_map(|rule| accepts(rule).map(|does| does.then_some(rule)).transpose()).transpose()
}
