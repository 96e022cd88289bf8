//! Where only letter case, white space or rounding differs, finds the options that would accept an
//! output. Each is tried on the whole of it, so a hint is never a guess.

use std::io;

use super::Mode;
use crate::content::Content;
use crate::problem::{Rule, Spacing, Tolerance};

/// An error larger than the last of these is not caused by rounding.
const TOLERANCES: [f64; 7] = [1e-12, 1e-9, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2];

pub fn options_that_accept(rule: &Rule, answer: &Content, output: &Content) -> io::Result<Option<String>> {
    let accepts = |rule: Rule| rule.on_text(answer, output, |answer, output| rule.matches(answer, output));
    // Where blanks count, a looser mode would also pass a picture that is wrongly indented.
    let loosest = match (rule.mode, rule.spacing) {
        (Mode::Exact, _) => Rule::plain(Mode::Trailing),
        (Mode::Numbers, _) | (_, Spacing::All) => *rule,
        _ => Rule::plain(Mode::Tokens).with_leniency(rule.leniency()),
    };

    // Start from the most lenient rule, and drop each leniency that is not needed.
    let loose = Rule { ignore_case: true, ..loosest };
    let within =
        |error: f64| Rule { absolute: Some(Tolerance(error)), relative: Some(Tolerance(error)), ..loose };
    let mut lenient = loose;
    if !accepts(loose)? {
        if !accepts(within(TOLERANCES[TOLERANCES.len() - 1]))? {
            return Ok(None);
        }
        lenient = first_accepting(TOLERANCES.map(within), &accepts)?.unwrap_or(lenient);
    }
    lenient =
        first_accepting([Rule { ignore_case: rule.ignore_case, ..lenient }], &accepts)?.unwrap_or(lenient);
    let own_mode = Rule { mode: rule.mode, spacing: rule.spacing, ..lenient };
    // `exact` takes no options.
    lenient = first_accepting((rule.mode != Mode::Exact).then_some(own_mode), &accepts)?.unwrap_or(lenient);

    let is_kattis = lenient.mode == Mode::Kattis;
    let mut options = Vec::new();
    if lenient.mode != rule.mode {
        options.push(format!("--compare {}", lenient.mode.name()));
    }
    if lenient.ignore_case != rule.ignore_case {
        options.push(if is_kattis { "leaving out case_sensitive" } else { "--ignore-case" }.into());
    }
    if let Some(Tolerance(error)) = lenient.absolute
        && (lenient.absolute, lenient.relative) != (rule.absolute, rule.relative)
    {
        options.push(format!("{} {error:e}", if is_kattis { "float_tolerance" } else { "--tolerance" }));
    }
    Ok((!options.is_empty()).then(|| options.join(if is_kattis { " and " } else { " " })))
}

fn first_accepting(
    rules: impl IntoIterator<Item = Rule>,
    accepts: &impl Fn(Rule) -> io::Result<bool>,
) -> io::Result<Option<Rule>> {
    rules.into_iter().find_map(|rule| accepts(rule).map(|does| does.then_some(rule)).transpose()).transpose()
}
