//! Turns the bytes of files' names into text that people can read, type and tell apart.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use encoding_rs::Encoding;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::content::encoding_of;
use crate::model::readable;

/// Returns the names composed (NFC), as keyboards type them, and numbers any that would then look alike.
pub fn readable_and_distinct<'a>(names: impl Iterator<Item = &'a [u8]> + Clone) -> Vec<Arc<str>> {
    let legacy = legacy_of(names.clone());
    let mut taken: Option<HashSet<Arc<str>>> = None;
    let all = names.clone();
    let shown = |name: &[u8]| {
        if is_plain(name) {
            return readable(name).into();
        }
        let taken = taken.get_or_insert_with(|| {
            all.clone().filter(|name| is_plain(name)).map(|name| readable(name).into()).collect()
        });
        let text = decoded(name, legacy);
        let numbered = (1..)
            .map(|number| Arc::from(if number == 1 { text.clone() } else { format!("{text} ({number})") }));
        numbered.into_iter().find(|name: &Arc<str>| taken.insert(name.clone())).unwrap_or_default()
    };
    names.map(shown).collect()
}

/// Guesses the encoding of the names that are not UTF-8.
pub fn legacy_of<'a>(names: impl Iterator<Item = &'a [u8]> + Clone) -> &'static Encoding {
    let not_utf8 = Vec::from_iter(names.flat_map(parts).filter(|part| str::from_utf8(part).is_err()));
    encoding_of(&not_utf8.join(&b' '))
}

pub fn decoded(name: &[u8], legacy: &'static Encoding) -> String {
    if is_plain(name) {
        return readable(name).into_owned();
    }
    parts(name).map(|part| decode(part, legacy)).collect::<Vec<_>>().join("/").nfc().collect()
}

fn is_plain(name: &[u8]) -> bool {
    name.is_ascii() || str::from_utf8(name).is_ok_and(is_nfc)
}

fn parts(name: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    name.split(|&byte| byte == b'/')
}

fn decode<'a>(part: &'a [u8], legacy: &'static Encoding) -> Cow<'a, str> {
    if let Ok(text) = str::from_utf8(part) {
        return text.into();
    }
    let text = legacy.decode_without_bom_handling_and_without_replacement(part);
    text.filter(|text| !text.contains(char::is_control)).unwrap_or_else(|| readable(part))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(names: &[&[u8]]) -> Vec<String> {
        readable_and_distinct(names.iter().copied()).iter().map(ToString::to_string).collect()
    }

    #[test]
    fn names_from_any_system_are_readable_and_stay_apart() {
        assert_eq!(shown(&[b"\xbf\xb9\xc1\xa6/1", b"\xb0\xa1"]), ["예제/1", "가"]);
        assert_eq!(shown(&[b"caf\xe9 cr\xe8me"]), ["café crème"]);
        assert_eq!(
            shown(&["e\u{301}".as_bytes(), "é".as_bytes(), "\u{1100}\u{1161}".as_bytes()]),
            ["é (2)", "é", "가"]
        );
        let odd = shown(&[b"\x81", b"\x8d", br"\x81"]);
        assert_eq!(odd.iter().collect::<HashSet<_>>().len(), 3, "{odd:?}");
    }
}
