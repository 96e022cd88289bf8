//! The targets for a class's sheets and for what its students hand in.

use std::collections::BTreeSet;

use super::{lines, parts, text};
use crate::bundle::Entry;
use crate::content::Content;
use crate::grade::{Context, Roster, by_sender};
use crate::language::Languages;
use crate::problem::Layout;
use crate::suite::CaseNames;

/// A roster, and then the names of entries.
pub fn names(data: &[u8]) {
    let [roster, names] = parts(data);
    let roster = Roster::of_content(Content::Bytes(roster.into())).ok();
    let names: Vec<String> = lines(names).filter(|name| !name.is_empty()).map(text).collect();
    let entries = names.iter().map(|name| Entry::uploaded(name.clone(), b"")).collect();
    let cases = CaseNames::new([&"1".into()].into_iter(), Layout::Known);
    let context = Context { roster: roster.as_ref(), cases: &cases, languages: &Languages::default() };
    let senders = by_sender(entries, context, &mut Vec::new());
    // Only a platform's receipts and index, and dated files that a later upload replaced, may be left out.
    let has_replaced = senders.iter().any(|files| files.note.is_some());
    let placed: BTreeSet<String> = senders.into_iter().flat_map(|files| files.entries).collect();
    let may_be_left_out = |name: &String| {
        let is_blackboard = name.contains("_attempt_");
        name == "index.html"
            || (is_blackboard && name.ends_with(".txt"))
            || (has_replaced && (is_blackboard || name.contains(" - ")))
    };
    assert!(placed.iter().all(|name| names.contains(name)), "an entry is invented");
    assert!(names.iter().all(|name| placed.contains(name) || may_be_left_out(name)), "an entry is lost");
    for (roster, (index, person)) in
        roster.iter().flat_map(|roster| roster.people.iter().enumerate().map(move |person| (roster, person)))
    {
        assert!(roster.people_called(&person.name).contains(&index), "someone does not answer to their name");
    }
}
