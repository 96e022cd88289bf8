//! The ways in which one person's name is spelled in a roster and in the names of files.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::model::SharedSort;

/// File managers add these words to the name of a copy.
pub const COPY_WORDS: [&str; 6] = ["copy", "kopie", "copie", "copia", "복사본", "副本"];

/// Drops letter case, spaces and punctuation, but keeps `1-1` apart from `11`.
pub fn match_key(name: &str) -> String {
    joined(words(name).iter())
}

/// Drops letter case and punctuation, but keeps the words apart.
pub fn spaced(name: &str) -> String {
    words(name).join(" ")
}

/// Returns the squashed name with each word in turn first, since the family name may be at either end.
pub fn rotations(name: &str) -> Vec<String> {
    let words = words(name);
    let has_numbers = words.iter().filter(|word| word.contains(|c: char| c.is_ascii_digit())).count() > 1;
    let turns = if has_numbers { 1 } else { words.len().min(8) };
    (0..turns).map(|first| joined(words[first..].iter().chain(&words[..first]))).collect()
}

pub fn without_accents(name: &str) -> String {
    // Unicode does not take a stroke apart from its letter.
    let without_stroke =
        |c: char| "łŁøØđĐı".chars().zip("lLoOdDi".chars()).find(|pair| pair.0 == c).map_or(c, |pair| pair.1);
    name.nfd().filter(|&c| !is_combining_mark(c)).map(without_stroke).collect()
}

/// Returns a key that is the same for two names that could be one person's, ignoring any copy suffix.
pub fn identity_key(name: &str) -> String {
    let name = without_copy_suffix(name);
    rotations(&without_accents(name)).into_iter().min().unwrap_or_else(|| name.to_owned())
}

/// Returns a name's words in order of the alphabet, without letter case or accents.
pub fn plain_words(name: &str) -> Vec<String> {
    let mut words = words(&without_accents(name));
    words.order();
    words
}

pub fn without_copy_suffix(name: &str) -> &str {
    let name = Numbered::of(name).name;
    let split = name.rsplit_once(' ').filter(|(_, last)| COPY_WORDS.contains(&&*last.to_lowercase()));
    split.map_or(name, |(rest, _)| rest.trim_end_matches([' ', '-']))
}

/// A second copy of a file has a number after its name, as in `main (1)`.
pub struct Numbered<'a> {
    pub name: &'a str,
    pub number: &'a str,
}

impl<'a> Numbered<'a> {
    pub fn of(name: &'a str) -> Self {
        let split = name.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let split = split.filter(|(_, number)| is_number(number) && number.len() <= 2);
        split.map_or(Self { name, number: "" }, |(rest, number)| Self { name: rest.trim_end(), number })
    }
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

pub fn words(name: &str) -> Vec<String> {
    let name: String = name.nfkc().flat_map(char::to_lowercase).collect();
    let words = name.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

fn joined<'a>(words: impl Iterator<Item = &'a String>) -> String {
    words.fold(String::new(), |text, word| {
        let is_between_numbers = text.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        text + if is_between_numbers { " " } else { "" } + word
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_name_are_alike_and_others_are_not() {
        for name in ["José Ruiz", "ruiz_jose", "RUIZ, José (1)", "jose ruiz - Copy", "Jose\u{301}  Ruiz copy"]
        {
            assert_eq!(identity_key(name), "joseruiz", "{name}");
        }
        for [a, b] in
            [["s1-1", "s11"], ["1-2", "2-1"], ["김가", "김나"], ["+", "-"], ["Kim (2031)", "Kim (2032)"]]
        {
            assert_ne!(identity_key(a), identity_key(b));
        }
    }
}
