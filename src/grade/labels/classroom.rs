//! Google Classroom writes `own name - Name.ext` for an upload, and `Name - Title` for a copy of the teacher's file.

use std::collections::HashMap;

use super::{Batch, Context, Label};
use crate::bundle::Entry;
use crate::grade::names::{COPY_WORDS, Numbered};

pub struct Reader<'a> {
    context: Context<'a>,
    /// Text that most entries have on one side is the assignment's title, and not a name.
    titles: Vec<&'a str>,
}

impl<'a> Reader<'a> {
    pub fn new(entries: &'a [Entry], context: Context<'a>) -> Self {
        let halves =
            entries.iter().filter_map(|entry| Numbered::of(context.stem(entry)).name.rsplit_once(" - "));
        let mut counts = HashMap::<&str, usize>::new();
        for (first, last) in halves.clone().filter(|(first, _)| context.could_be_a_name(first)) {
            [first, last].into_iter().for_each(|half| *counts.entry(half).or_default() += 1);
        }
        let least = 2.max(halves.count() / 2 + 1);
        let titles =
            counts.into_iter().filter(|&(_, count)| count >= least).map(|(title, _)| title).collect();
        Self { context, titles }
    }

    pub(super) fn label(&self, entry: &Entry, index: usize) -> Option<Label> {
        let stem = self.context.stem(entry);
        let Numbered { name: whole, number } = Numbered::of(stem);
        let (first, after_first) = whole.split_once(" - ")?;
        let (before_last, last) = whole.rsplit_once(" - ")?;
        if COPY_WORDS.contains(&&*last.to_lowercase()) {
            return None;
        }
        let likelihood = |text: &str| {
            let is_plain = !text.contains(|c: char| c.is_ascii_digit() || c == '_')
                && !text.starts_with(char::is_lowercase);
            let is_possible = self.context.could_be_a_name(text);
            let is_title = self.titles.contains(&text);
            (is_possible, self.context.is_listed(text), !is_title, is_plain, is_plain && text.contains(' '))
        };
        let (name, own_stem) =
            if likelihood(first) > likelihood(last) { (first, after_first) } else { (last, before_last) };
        let own_name = format!("{own_stem}{}", &entry.name[stem.len()..]);
        let is_whole = entry.is_folder() || entry.is_archive();
        let batch = if is_whole { Batch::Alone(index) } else { Batch::Classroom(number.to_owned()) };
        let is_a_guess = likelihood(first) == likelihood(last);
        Some(Label { is_a_guess, ..Label::new(name, None, &own_name, batch) })
    }
}
