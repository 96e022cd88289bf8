//! Moodle writes `Name_ID_assignsubmission_file_`, as a folder or in front of each file's own name.

use super::{Batch, Label};
use crate::grade::names::is_number;

pub(super) fn label(name: &str) -> Option<Label> {
    let (who, rest) = name.split_once("_assignsubmission_")?;
    let (who, id) =
        who.rsplit_once('_').filter(|(_, id)| is_number(id)).map_or((who, None), |(who, id)| (who, Some(id)));
    let own_name = rest.split_once('_').map(|(_, own)| own).filter(|own| !own.is_empty());
    let mut label = Label::new(who, id, own_name.unwrap_or(rest.trim_end_matches('_')), Batch::Moodle);
    // A team's download has `Team-Member` or only `Team`, and under blind marking a member is `Participant ID`.
    let members = who.match_indices('-').map(|(at, _)| &who[at + 1..]);
    label.sender.aliases =
        [who].into_iter().chain(members).filter_map(|name| Some(format!("{name} {}", id?))).collect();
    label.sender.could_be_a_team = true;
    Some(label)
}
