//! Canvas writes `lastfirst_[LATE_]ID_NUMBER_own name`. The own name gains `-1`, `-1-1` or a UUID when it is sent again.

use std::collections::{BTreeMap, HashSet};
use std::iter::successors;

use super::files::{File, is_whole_program, source_text};
use super::{Batch, Context, Label};
use crate::bundle::Entry;
use crate::grade::names::is_number;
use crate::model::first_few;

const UUID_GROUPS: [usize; 5] = [8, 4, 4, 4, 12];

pub(super) fn label(name: &str) -> Option<Label> {
    let parts: Vec<&str> = name.split('_').collect();
    let is_id = |part: &str| is_number(part) && !part.starts_with('0');
    let (at, own_name) = (1..parts.len()).find_map(|at| {
        let is_sender = is_id(parts[at]) || parts[at - 1] == "anon";
        match &parts[at + 1..] {
            [page @ ("text.html" | "link.html")] if is_sender => Some((at, (*page).to_owned())),
            [number, own @ ..] if is_sender && is_id(number) && !own.is_empty() => Some((at, own.join("_"))),
            _ => None,
        }
    })?;
    let (late, mut words): (Vec<&str>, Vec<&str>) =
        parts[..at].iter().partition(|word| word.eq_ignore_ascii_case("late"));
    // Canvas may leave nothing of a name in another script.
    if words == ["anon"] || words == [""] {
        words.push(parts[at]);
    } else if words.iter().any(|word| word.contains(|c: char| c.is_uppercase() || c == ' ')) {
        return None;
    }
    let label = Label::new(&words.join("_"), Some(parts[at]), &own_name, Batch::Canvas);
    Some(Label { is_late: Some(!late.is_empty()), ..label })
}

/// Names such as `hw_1_2031_kim.c` fit Canvas's form, and would make the class one person.
pub fn is_trusted(entries: &[Entry], context: Context<'_>) -> bool {
    let labels: Vec<Label> = entries.iter().filter_map(|entry| label(&entry.name)).collect();
    let is_like_the_first = |Label { sender, own_name, .. }: &Label| {
        let (stem, extension) = own_name.rsplit_once('.').unwrap_or((own_name, ""));
        sender.name == labels[0].sender.name
            && labels[0].own_name.ends_with(&format!(".{extension}"))
            && context.could_be_a_name(stem)
    };
    labels.len() < 3 || !labels.iter().all(is_like_the_first) || context.is_listed(&labels[0].sender.name)
}

/// Restores the names that one sender's files were sent with, and returns a note that says so.
/// A number is the sender's own if the code or a case has it, or if it tells two different files apart.
pub fn restore_names(files: &mut [File], context: Context<'_>) -> Option<String> {
    files.iter().find_map(|file| without_suffix(&file.own.name))?;
    let texts: Vec<String> = files.iter().filter_map(|file| source_text(&file.own, context)).collect();
    let words = texts.iter().flat_map(|text| text.split(is_separator));
    let words: HashSet<&str> = words.filter(|word| word.contains('-')).collect();
    let is_intended = |name: &String| {
        let last_word = name.split('.').next().and_then(|stem| stem.rsplit(is_separator).next());
        context.cases.case_of(name).is_some() || last_word.is_some_and(|word| words.contains(word))
    };
    let mut by_name = BTreeMap::<String, Vec<usize>>::new();
    for (index, file) in files.iter().enumerate() {
        let shorter = |name: &String| without_suffix(name).filter(|_| !is_intended(name));
        let name = successors(Some(file.own.name.clone()), shorter).last().unwrap_or_default();
        by_name.entry(name).or_default().push(index);
    }
    let mut restored = Vec::new();
    for (name, indexes) in by_name {
        let are_one_file = indexes.len() == 1
            || indexes.iter().any(|&index| files[index].own.name == name)
            || indexes.iter().all(|&index| is_whole_program(&files[index].own, context));
        if are_one_file && indexes.iter().any(|&index| files[index].own.name != name) {
            indexes.iter().for_each(|&index| files[index].own.name.clone_from(&name));
            restored.push(name);
        }
    }
    let names = (!restored.is_empty()).then(|| first_few(restored.iter()))?;
    Some(format!("took off what Canvas adds to the name of a file that is sent again, to give {names:.200}"))
}

fn is_separator(c: char) -> bool {
    !c.is_alphanumeric() && !matches!(c, '-' | '_')
}

/// Canvas puts its suffix before the last dot, even in `work.tar-1.gz`.
fn without_suffix(name: &str) -> Option<String> {
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let groups: Vec<&str> = stem.rsplitn(UUID_GROUPS.len() + 1, '-').collect();
    let is_group = |(group, length): (&&str, &usize)| {
        group.len() == *length && group.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let first = match groups.get(UUID_GROUPS.len()) {
        Some(first) if groups.iter().zip(UUID_GROUPS.iter().rev()).all(is_group) => first,
        _ => stem.rsplit_once('-').filter(|(_, count)| is_number(count) && count.len() <= 2)?.0,
    };
    (!first.is_empty()).then(|| format!("{first}{extension}"))
}
