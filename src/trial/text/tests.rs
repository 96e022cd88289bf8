use proptest::prelude::*;

use super::TextShrinker;

/// Shrinks as the real loop does, but on one thread.
fn shrunk(input: &str, is_validated: bool, mut fails: impl FnMut(&str) -> bool) -> String {
    let (shrinker, mut input) =
        (TextShrinker::new(input.as_bytes(), is_validated), input.as_bytes().to_vec());
    loop {
        let (before, mut pass) = (input.clone(), 0);
        while let Some(candidates) = shrinker.smaller(&input, pass) {
            let mut all = (0..candidates.count).map(&candidates.make);
            let is_smaller = |new: &Vec<u8>| (new.len(), new) < (input.len(), &input);
            match all.find(|new| is_smaller(new) && fails(&String::from_utf8_lossy(new))) {
                Some(smaller) => input = smaller,
                None => pass += 1,
            }
        }
        if input == before {
            return String::from_utf8_lossy(&input).trim_end().replace('\n', "/");
        }
    }
}

/// A reader parses one format, and returns the data if the counts are right.
type Reader = fn(&mut Lines<'_>) -> Option<Vec<String>>;

struct Lines<'a>(std::str::Lines<'a>);

impl Lines<'_> {
    fn of(&mut self, width: usize) -> Option<Vec<String>> {
        Some(self.0.next()?.split_whitespace().map(String::from).collect())
            .filter(|line: &Vec<_>| line.len() == width)
    }

    fn counts<const N: usize>(&mut self) -> Option<[usize; N]> {
        let counts: Option<Vec<usize>> =
            self.of(N)?.iter().map(|word| word.parse().ok().filter(|&count| count > 0)).collect();
        counts?.try_into().ok()
    }

    fn rows(&mut self, count: usize, width: usize) -> Option<Vec<String>> {
        Some((0..count).map(|_| self.of(width)).collect::<Option<Vec<_>>>()?.concat())
    }

    /// Reads a count, and then that many tests.
    fn tests(&mut self, test: Reader) -> Option<Vec<String>> {
        Some((0..self.counts::<1>()?[0]).map(|_| test(self)).collect::<Option<Vec<_>>>()?.concat())
    }
}

fn read(reader: Reader, text: &str) -> Option<Vec<String>> {
    let mut lines = Lines(text.lines());
    reader(&mut lines).filter(|_| lines.0.next().is_none())
}

#[test]
fn counts_go_down_with_what_they_count_with_or_without_a_validator() {
    let formats: [(&str, Reader, &str); 9] = [
        ("5\n31 42 977 5 68", |text| text.counts().and_then(|[n]| text.of(n)), "1/901"),
        ("4\n31\n42\n977\n55", |text| text.counts().and_then(|[n]| text.rows(n, 1)), "1/901"),
        (
            "5\n11 12 13 14 15\n21 22 977 24 25",
            |text| text.counts().and_then(|[n]| text.rows(2, n)),
            "1/1/901",
        ),
        (
            "3 5\n11 12 13 14 15\n21 22 23 977 25\n31 32 33 34 35",
            |text| text.counts().and_then(|[n, m]| text.rows(n, m)),
            "1 1/901",
        ),
        (
            "3\n11 12 13\n21 22 977\n31 32 33",
            |text| text.counts().and_then(|[n]| text.rows(n, n)),
            "2/1 901/1 1",
        ),
        (
            "9 4\n11 12\n13 977\n15 16\n17 18",
            |text| text.counts().and_then(|[_, m]| text.rows(m, 2)),
            "1 1/1 901",
        ),
        (
            "6 3\n11 12 13 14 15 16\n21 22\n977 24\n25 26",
            |text| text.counts().and_then(|[n, q]| Some([text.of(n)?, text.rows(q, 2)?].concat())),
            "1 1/1/901 1",
        ),
        (
            "3\n4\n11 12 13 14\n6\n21 22 977 24 25 26\n5\n31 32 33 34 35",
            |text| text.tests(|text| text.counts().and_then(|[n]| text.of(n))),
            "1/1/901",
        ),
        (
            "2\n3\n11 12\n13 14\n15 16\n4\n21 22\n23 977\n25 26\n27 28",
            |text| text.tests(|text| text.counts().and_then(|[n]| text.rows(n, 2))),
            "1/1/1 901",
        ),
    ];
    for (input, reader, smallest) in formats {
        let has_large = |text: &str| {
            let positive = |word: &String| word.parse::<i64>().ok().filter(|&x| x > 0);
            let numbers: Vec<_> = read(reader, text)?.iter().map(positive).collect::<Option<_>>()?;
            Some(numbers.iter().any(|&x| x > 900))
        };
        assert_eq!(shrunk(input, true, |text| has_large(text).unwrap_or(false)), smallest);
        // Without a validator, nonsense would fail as well.
        assert_eq!(shrunk(input, false, |text| has_large(text).unwrap_or(true)), smallest);
    }
}

#[test]
fn grids_of_letters_lose_rows_and_columns() {
    let reader: Reader = |text| {
        text.counts().and_then(|[n, m]| text.rows(n, 1).filter(|rows| rows.iter().all(|row| row.len() == m)))
    };
    let input = "3 5\n..#..\n.##.#\n#....";
    assert_eq!(shrunk(input, true, |text| read(reader, text).is_some() && text.contains("##")), "1 2/##");
    assert_eq!(shrunk(input, false, |text| read(reader, text).is_none() || text.contains("##")), "1 2/##");
}

#[test]
fn a_permutation_and_a_tree_close_their_gaps() {
    let numbers =
        |text: &str| text.split_whitespace().map(|word| word.parse().unwrap()).collect::<Vec<i64>>();
    let falls_twice = |text: &str| {
        let all = numbers(text);
        let is_permutation = all.len() as i64 == all[0] + 1 && (1..=all[0]).all(|x| all[1..].contains(&x));
        is_permutation && all[1..].windows(3).any(|three| three[0] > three[1] && three[1] > three[2])
    };
    assert_eq!(shrunk("8\n2 8 6 3 5 1 7 4", true, falls_twice), "3/3 2 1");
    let has_fork = |text: &str| {
        let all = numbers(text);
        let degree = |vertex: i64| all[1..].iter().filter(|&&other| other == vertex).count();
        let mut edges = all[1..].chunks(2).zip(2..);
        let is_tree = all.len() as i64 == 2 * all[0] - 1
            && edges.all(|(edge, child)| edge[1] == child && (1..child).contains(&edge[0]));
        is_tree && (1..=all[0]).any(|vertex| degree(vertex) > 2)
    };
    assert_eq!(shrunk("8\n1 2\n2 3\n1 4\n3 5\n3 6\n6 7\n5 8", true, has_fork).split('/').next(), Some("4"));
}

#[test]
fn text_without_counts_loses_lines_tokens_and_letters() {
    assert_eq!(shrunk("push 17\npop\npush -250\ntop of stack", false, |text| text.contains("h -2")), "h -2");
    let has_twins =
        |text: &str| text.split_whitespace().any(|word| word.len() > 1 && text.matches(word).count() > 1);
    assert_eq!(shrunk("731 88 52 731 9", false, has_twins), "10 10");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_text_makes_an_edit_panic(text in "((([0-4]|-1|01|ab|é|4294967295) ?){0,5}\n){0,9}", is_validated: bool, salt: u8) {
        shrunk(&text, is_validated, |text| blake3::hash(text.as_bytes()).as_bytes()[0] ^ salt < 16);
    }
}
