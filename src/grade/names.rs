//! The ways in which one person's name is spelled in a roster and in the names of files.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What file managers add to the name of a copy.
pub const COPY_WORDS: [&str; 6] = ["copy", "kopie", "copie", "copia", "복사본", "副本"];

/// Without letter case, spaces and punctuation, but `1-1` is not `11`.
pub fn squashed(name: &str) -> String {
    joined(words(name).iter())
}

/// Without letter case and punctuation, but still word by word.
pub fn spaced(name: &str) -> String {
    words(name).join(" ")
}

/// Squashed, with each word in turn first: the family name may be at either end.
pub fn rotations(name: &str) -> Vec<String> {
    let words = words(name);
    let has_numbers = words.iter().filter(|word| word.contains(|c: char| c.is_ascii_digit())).count() > 1;
    let turns = if has_numbers { 1 } else { words.len().min(8) };
    (0..turns).map(|first| joined(words[first..].iter().chain(&words[..first]))).collect()
}

pub fn without_accents(name: &str) -> String {
    // Unicode does not take a stroke apart from its letter.
    let unstruck =
        |c: char| "łŁøØđĐı".chars().zip("lLoOdDi".chars()).find(|pair| pair.0 == c).map_or(c, |pair| pair.1);
    name.nfd().filter(|&c| !is_combining_mark(c)).map(unstruck).collect()
}

/// The same for two names that could be one person's, a copy's mark apart.
pub fn likeness(name: &str) -> String {
    let name = without_copy_mark(name);
    rotations(&without_accents(name)).into_iter().min().unwrap_or_else(|| name.to_owned())
}

pub fn without_copy_mark(name: &str) -> &str {
    let (name, _) = without_number(name);
    let split = name.rsplit_once(' ').filter(|(_, last)| COPY_WORDS.contains(&&*last.to_lowercase()));
    split.map_or(name, |(rest, _)| rest.trim_end_matches([' ', '-']))
}

/// Takes the `(1)` off the name of a second copy.
pub fn without_number(name: &str) -> (&str, &str) {
    let split = name.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    split
        .filter(|(_, number)| is_number(number) && number.len() <= 2)
        .map_or((name, ""), |(rest, number)| (rest.trim_end(), number))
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
            assert_eq!(likeness(name), "joseruiz", "{name}");
        }
        for [a, b] in
            [["s1-1", "s11"], ["1-2", "2-1"], ["김가", "김나"], ["+", "-"], ["Kim (2031)", "Kim (2032)"]]
        {
            assert_ne!(likeness(a), likeness(b));
        }
    }
}
