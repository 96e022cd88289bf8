//! The values that the validators allow for an input's variables.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::narrowing::Narrowing;
use crate::content::read_settings;
use crate::model::{Bound, Variable};

/// This matches testlib's calls, such as `n = inf.readInt(1, MAX_N)` and `inf.readInts(n, 0, 100, "a")`.
static READ: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:(\w+)(?:\[\w*\])?\s*=\s*)?inf\.read(?:Int|Integer|Long)s?\((?:[^;"()]*?,)??([^;",]*),([^;",]*?)(?:,[^;",]*"([^"]*)"[^;]*)?\)\s*;"#).expect("the pattern is valid")
});

/// Each end of each variable is here, with no limit if that is not a known constant.
pub struct Ranges(Vec<Variable>);

impl Ranges {
    /// Takes the limits that the validators reported. Their calls give the rest: an older testlib reports none, and none
    /// reports a variable without a name.
    pub fn new<'a>(bounds: &[Bound], validators: impl Iterator<Item = &'a Path>) -> Self {
        let mut reported = Vec::from_iter(bounds.iter().filter_map(|bound| bound.variable.clone()));
        if reported.iter().all(|variable| variable.limit.is_none()) {
            reported.clear();
        }
        let called = validators.flat_map(read_settings).flat_map(|source| in_source(&source));
        let others = Vec::from_iter(
            called.filter(|end| reported.iter().all(|known| stem(&known.name) != stem(&end.name))),
        );
        Self([reported, others].concat())
    }

    /// Returns the largest size of a value that the variables can get, if every such value fits their new type.
    /// A variable that the validators do not name may be any of theirs.
    pub fn largest_that_fits(&self, Narrowing { variables, range }: &Narrowing) -> Option<f64> {
        let limits_of = |name: &String| {
            let is_named = |end: &&Variable| stem(&end.name).eq_ignore_ascii_case(name);
            let is_known = self.0.iter().any(|end| is_named(&end));
            Vec::from_iter(self.0.iter().filter(|end| !is_known || is_named(end)).map(|end| end.limit))
        };
        let limits =
            variables.iter().flat_map(limits_of).map(|limit| limit.filter(|limit| range.contains(limit)));
        limits.collect::<Option<Vec<f64>>>()?.into_iter().map(f64::abs).reduce(f64::max)
    }
}

/// Validators call an array's items `a_i` or `a[i]`.
fn stem(name: &str) -> &str {
    let name = name.split('[').next().unwrap_or(name);
    name.strip_suffix("_i").unwrap_or(name)
}

fn in_source(source: &str) -> Vec<Variable> {
    let ends = READ.captures_iter(source).flat_map(|call| {
        let name = call.get(4).or(call.get(1)).map_or("", |name| name.as_str());
        [2, 3].map(|end| Variable { name: name.to_owned(), limit: constant(&call[end], source) })
    });
    ends.collect()
}

/// Reads a number, or a name that the source defines as one.
fn constant(text: &str, source: &str) -> Option<f64> {
    let number = |text: &str| {
        text.trim()
            .trim_end_matches(['L', 'l'])
            .replace('\'', "")
            .parse()
            .ok()
            .filter(|n: &f64| n.is_finite())
    };
    let (sign, name) = text.trim().strip_prefix('-').map_or((1.0, text.trim()), |name| (-1.0, name));
    let definition =
        format!(r"(?m)(?:const(?:expr)?\s[^;(]*?\b{0}\s*=|#define\s+{0}\s)([^;,\n]+)", regex::escape(name));
    let defined = || number(&Regex::new(&definition).ok()?.captures(source)?[1]);
    Some(sign * number(name).or_else(defined)?)
}

#[test]
fn an_old_validators_calls_give_its_ranges() {
    let source = r#"const int MAX_N = 3'000, BIG = 1e9;
        int n = inf.readInt(1, MAX_N); inf.readInt(0, n, "k"); inf.readInts(n, -BIG, BIG, "a_i");"#;
    let ranges = Ranges(in_source(source));
    let largest = |name: &str, most: f64| {
        ranges.largest_that_fits(&Narrowing { variables: vec![name.to_owned()], range: -most..=most })
    };
    assert_eq!(["n", "k", "a", "x"].map(|name| largest(name, 32767.0)), [Some(3000.0), None, None, None]);
    assert_eq!(largest("a", 2e9), Some(1e9));
}
