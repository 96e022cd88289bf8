//! Tells the title above a plain list of names from the names.

use crate::grade::names::words;

const MAX_TITLE_LINES: usize = 4;
/// Titles have these words, and names do not.
#[rustfmt::skip]
const TITLE_WORDS: &[&str] = &[
    "class", "classlist", "course", "roster", "list", "students", "pupils", "participants", "names", "section", "group",
    "semester", "term", "period", "enrolled", "enrollment", "enrolment", "attendance", "exported", "report", "kurs", "klasse",
    "teilnehmer", "liste", "lista", "명단", "출석부", "학기", "분반",
];

/// A shape describes one line, or what several lines have in common.
struct Shape {
    some_have_digits: bool,
    all_have_spaces: bool,
    all_are_ids: bool,
    all_end_capitalised: bool,
    most_words: usize,
}

impl Shape {
    fn of(lines: &[&str]) -> Self {
        let has_digit = |line: &&str| line.contains(|c: char| c.is_ascii_digit());
        let mut last_words = lines.iter().filter_map(|line| line.rsplit(' ').next());
        Self {
            some_have_digits: lines.iter().any(has_digit),
            all_have_spaces: lines.iter().all(|line| line.contains(' ')),
            all_are_ids: lines.iter().all(|line| has_digit(line) && !line.contains(' ')),
            all_end_capitalised: last_words.all(|word| word.starts_with(char::is_uppercase)),
            most_words: lines.iter().map(|line| line.split_whitespace().count()).max().unwrap_or(0),
        }
    }
}

/// Returns the number of lines at the top that are not names, including the empty ones among them.
pub fn title_lines(text: &str) -> usize {
    let lines =
        text.lines().map(|line| line.trim_matches(|c: char| c.is_whitespace() || ",;|\"".contains(c)));
    let (places, filled): (Vec<usize>, Vec<&str>) =
        lines.enumerate().filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).unzip();
    let is_title = |&count: &usize| {
        let (title, names) = filled.split_at(count);
        let is_set_apart =
            places[count] > places[count - 1] + 1 && places[places.len() - 1] - places[count] < names.len();
        let is_underlined = count > 1 && words(title[count - 1]).is_empty();
        let unlike = title.iter().filter(|line| is_unlike(line, names, is_set_apart)).count();
        is_underlined || unlike == count || (is_set_apart && unlike > 0)
    };
    (1..filled.len().min(MAX_TITLE_LINES + 1)).rfind(is_title).map_or(0, |count| places[count - 1] + 1)
}

fn is_unlike(line: &str, names: &[&str], is_set_apart: bool) -> bool {
    let (own, theirs, own_words) = (Shape::of(&[line]), Shape::of(names), words(line));
    let is_title_word = |word: &String| {
        TITLE_WORDS.contains(&&**word) && !names.iter().any(|name| name.to_lowercase().contains(word))
    };
    let has_odd_digits = own.some_have_digits && !theirs.some_have_digits;
    let has_odd_shape = (has_odd_digits && (own.all_have_spaces || theirs.all_have_spaces))
        || (own.all_have_spaces && theirs.all_are_ids)
        || (is_set_apart && own.all_have_spaces && !own.all_end_capitalised && theirs.all_end_capitalised)
        || (is_set_apart && own.most_words > theirs.most_words + 1);
    own_words.is_empty()
        || line.ends_with([':', '='])
        || own_words.iter().any(is_title_word)
        || (names.len() > 1 && has_odd_shape)
}

#[cfg(test)]
mod tests {
    use super::title_lines;

    #[test]
    fn a_title_is_told_from_a_name() {
        for (text, lines) in [
            ("Class list\ns01", 1),
            ("Enrolled:\nAnn B", 1),
            ("CS 101, Fall 2027\n\nAnn B\nbo", 1),
            ("CS101\nAnn B\nBo C", 1),
            ("Data Structures\ns01\ns02", 1),
            ("Data Structures\n=====\nStudent One\nStudent Two", 2),
            ("\nCourse roster\n=====\nSection 2\nStudent One\nStudent Two", 4),
            ("An Introduction to Programming\n\nAnn B\nBo C", 1),
            ("Algorithms\nSaved on 2027-03-01\n\nAnn B\nBo C", 2),
            ("Our people\n\nAnn B\nBo C", 1),
            ("sep=;\nAnn B", 1),
            ("Ann Marie B\n\nBo C\nCy D", 0),
            ("Summer Lee\nbo\ncy", 0),
            ("s01\nann\nbo", 0),
            ("Group 1\nGroup 2\nGroup 3", 0),
            ("Class list", 0),
        ] {
            assert_eq!(title_lines(text), lines, "{text}");
        }
    }
}
