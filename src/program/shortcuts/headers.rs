//! Precompiles the standard headers that C++ sources start with.
//!
//! A source gets only headers that it includes itself, before anything else. So a missing `#include` still fails, and
//! a macro or a pragma above an include has its usual effect. The standard lets its headers come in any order.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use regex::bytes::Regex;

use super::demand::Wants;
use super::{IfMissing, Shared, Shortcut};
use crate::model::Stop;
use crate::program::Builder;
use crate::program::compile::Compile;
use crate::program::files::SourceFile;
use crate::store::Record;

const PRELUDE: &str = "docket-prelude.h";
const MAX_LISTED: usize = 64;
/// With these flags, a standard header's name may mean another file, or something may come before it.
const SEARCH_FLAGS: [&str; 7] = ["-I", "-isystem", "-include", "-imacros", "-nostdinc", "--include", "@"];

/// Each header takes about this many seconds to compile, which need only be right in proportion.
#[rustfmt::skip]
const HEADERS: [(f64, &str); 4] = [
    (2.0, "bits/stdc++.h"),
    (0.35, "chrono complex fstream iomanip iostream istream ostream random ranges regex sstream"),
    (0.17, "algorithm array bitset cmath deque forward_list functional iterator list map math.h memory numeric optional queue \
            set stack string string_view tuple unordered_map unordered_set variant vector"),
    (0.01, "assert.h cassert cctype cfloat cinttypes climits cstddef cstdint cstdio cstdlib cstring ctime ctype.h exception \
            float.h inttypes.h limits limits.h stdexcept stdint.h stdio.h stdlib.h string.h time.h utility"),
];

/// Other builds wait while a header is made, since most will use it, and must not each choose one of their own.
static CHOOSING: Mutex<()> = Mutex::new(());

impl Builder<'_> {
    pub(super) fn with_headers(&self, compile: &Compile<'_>, stop: Stop<'_>) -> Option<Shortcut> {
        let (source, language) = (compile.source, compile.source.language);
        let mut flags = language.compile.words().iter().chain(&language.flags.0).chain(&source.flags);
        if flags.any(|flag| SEARCH_FLAGS.iter().any(|start| flag.starts_with(start))) {
            return None;
        }
        let units = source.files.iter().filter(|file| file.is_unit);
        let wants = units
            .map(|unit| leading_headers(&unit.bytes))
            .reduce(|a, b| &a & &b)
            .filter(|all| !all.is_empty())?;

        let conditions = compile.conditions();
        let (list, _choosing) =
            (Record::named("headers", conditions), CHOOSING.lock().unwrap_or_else(PoisonError::into_inner));
        let mut made: Vec<Wants> = list.read();
        let best = made
            .iter()
            .filter(|set| set.is_subset(&wants))
            .max_by(|a, b| seconds(a).total_cmp(&seconds(b)))
            .cloned();
        let new = self.demand.worth_making(conditions, &wants, &seconds, best.as_ref().map_or(0.0, seconds));
        if let Some(new) = &new {
            made.insert(0, new.clone());
            list.write(&&made[..made.len().min(MAX_LISTED)]);
        }

        let if_missing = if new.is_some() { IfMissing::Make } else { IfMissing::DoWithout };
        let chosen = new.or(best)?;
        let text = String::from_iter(chosen.iter().map(|name| format!("#include <{name}>\n")));
        let shared = self.precompiled(compile, text, if_missing, stop);
        // A header that the cache has lost can be chosen again.
        if shared.is_none() {
            made.retain(|set| *set != chosen);
            list.write(&made);
        }
        shared.map(Shortcut::of_headers)
    }

    /// Precompiles any text, for a caller that knows it to be worth the time.
    pub(in crate::program) fn precompile(
        &self,
        compile: &Compile<'_>,
        text: String,
        stop: Stop<'_>,
    ) -> Option<Shortcut> {
        self.precompiled(compile, text, IfMissing::Make, stop).map(Shortcut::of_headers)
    }

    fn precompiled(
        &self,
        compile: &Compile<'_>,
        text: String,
        if_missing: IfMissing,
        stop: Stop<'_>,
    ) -> Option<Arc<Shared>> {
        let mut language = compile.source.language.clone();
        language.compile.has("{build}/main").then_some(())?;
        language.compile =
            language.compile.replaced("{build}/main", &format!("{{build}}/{PRELUDE}.gch")).followed_by("-c");
        self.shared(compile, &language, SourceFile::unit("prelude.hpp".into(), text.into()), if_missing, stop)
    }
}

impl Shortcut {
    fn of_headers(shared: Arc<Shared>) -> Self {
        let path = shared.path_after("", PRELUDE);
        Self::with_words(shared, ["-include".into(), path])
    }
}

/// Headers share most of their text, so each beyond the largest adds only a part of its own time.
fn seconds(headers: &Wants) -> f64 {
    let each = Vec::from_iter(headers.iter().filter_map(|name| seconds_of(name)));
    let largest = each.iter().copied().fold(0.0, f64::max);
    if largest >= HEADERS[0].0 { largest } else { largest + 0.3 * (each.iter().sum::<f64>() - largest) }
}

fn seconds_of(header: &str) -> Option<f64> {
    HEADERS.iter().find(|(_, names)| names.split(' ').any(|name| name == header)).map(|(seconds, _)| *seconds)
}

/// Lists the standard headers that a source includes before it has anything else but comments.
pub fn leading_headers(text: &[u8]) -> Wants {
    const LINE_COMMENT: &str = r"//[^\r\n]*";
    const BLOCK_COMMENT: &str = r"/\*[^*]*\*+(?:[^/*][^*]*\*+)*/";
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        let include = r"#[ \t]*include[ \t]*<([a-z_/+.]+)>[ \t]*";
        Regex::new(&format!(
            r"(?-u)^(?:\s|{LINE_COMMENT}[\r\n]|{BLOCK_COMMENT})*{include}(?:{LINE_COMMENT})?\r?\n"
        ))
        .expect("it is valid")
    });
    // A backslash or its trigraph joins two lines, which can move the end of a comment.
    static SPLICE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)(?:\\|\?\?/)[ \t]*[\r\n]").expect("it is valid"));
    let mut rest = &text[..SPLICE.find(text).map_or(text.len(), |splice| splice.start())];
    let headers = std::iter::from_fn(|| {
        let include = INCLUDE.captures(rest)?;
        rest = &rest[include[0].len()..];
        Some(String::from_utf8_lossy(&include[1]).into_owned())
    });
    headers.take_while(|name| seconds_of(name).is_some()).collect()
}

#[test]
fn only_standard_headers_that_come_before_everything_else_are_taken() {
    let rows = [
        (
            "// me\r\n/* a\n * b */\n#include<vector>\r\n\n # include <map> // why\nint a;\n#include <set>\n",
            "map vector",
        ),
        ("#include <map>\n#define int long\n#include <set>\n", "map"),
        ("#include <map>\n#include <mine.h>\n#include <set>\n", "map"),
        ("#pragma GCC optimize(\"O3\")\n#include <bits/stdc++.h>\n", ""),
        ("#if 0\n#include <map>\n#endif\n", ""),
        ("/* a */ int a; /* b */\n#include <map>\n", ""),
        ("/*\n#include <map>\n*/\n", ""),
        ("// #include <map>\n", ""),
        ("// a \\ \n#include <map>\n", ""),
        ("// a\r#define A\n#include <map>\n", ""),
        ("#include <map> #include <set>\n", ""),
    ];
    for (text, headers) in rows {
        assert_eq!(Vec::from_iter(leading_headers(text.as_bytes())).join(" "), headers, "{text}");
    }
}
