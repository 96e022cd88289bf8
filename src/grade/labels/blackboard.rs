//! Blackboard writes `Title_username_attempt_2027-03-01-10-15-42_own name`, and a receipt for each attempt.

use std::collections::HashMap;

use super::{Batch, Context, Label, local_time};
use crate::bundle::Entry;

const DATE_LENGTH: usize = "2027-03-01-10-15-42".len();
const LARGEST_RECEIPT: u64 = 1 << 20;

pub struct Name<'a> {
    /// The head is the title and the user name, either of which may hold `_`.
    pub head: &'a str,
    sent: [u32; 6],
    /// A receipt has no name of its own.
    own: Option<&'a str>,
}

impl<'a> Name<'a> {
    pub fn of(name: &'a str) -> Option<Self> {
        name.match_indices("_attempt_").find_map(|(at, mark)| {
            let (date, rest) = name[at + mark.len()..].split_at_checked(DATE_LENGTH)?;
            let sent: Vec<u32> = date.split('-').map(|number| number.parse().ok()).collect::<Option<_>>()?;
            let own = match rest {
                ".txt" => None,
                _ => Some(rest.strip_prefix('_').filter(|own| !own.is_empty())?),
            };
            Some(Self { head: &name[..at], sent: sent.try_into().ok()?, own })
        })
    }
}

/// A receipt's first line reads `Name: Ann B (ab12)`.
struct Receipt {
    full_name: String,
    user: String,
}

impl Receipt {
    fn read(entry: &Entry) -> Option<Self> {
        let text = entry.open(LARGEST_RECEIPT).ok()?.readable_start(1024).ok()?;
        let (_, who) = text.lines().next()?.split_once(':')?;
        let (full_name, rest) = who.rsplit_once('(')?;
        Some(Self { full_name: full_name.trim().to_owned(), user: rest.split_once(')')?.0.to_owned() })
    }
}

pub struct Reader<'a> {
    context: Context<'a>,
    receipts: HashMap<&'a str, Receipt>,
    common_prefix_len: usize,
}

impl<'a> Reader<'a> {
    pub fn new(entries: &'a [Entry], context: Context<'a>) -> Self {
        let names = || entries.iter().filter_map(|entry| Some((entry, Name::of(&entry.name)?)));
        let receipts = names().filter(|(_, name)| name.own.is_none());
        let receipts =
            receipts.filter_map(|(entry, name)| Some((name.head, Receipt::read(entry)?))).collect();
        let first = names().next().map_or("", |(_, name)| name.head);
        let alike = |head: &str| head.bytes().zip(first.bytes()).take_while(|(a, b)| a == b).count();
        let common_prefix_len = names().map(|(_, name)| alike(name.head)).min().unwrap_or(0);
        Self { context, receipts, common_prefix_len }
    }

    pub(super) fn label(&self, entry: &Entry) -> Option<Label> {
        let Name { head, sent, own } = Name::of(&entry.name)?;
        let receipt = self.receipts.get(head);
        let underscores = || head.match_indices('_').map(|(at, _)| at);
        let user = |at: usize| &head[at + 1..];
        let at = underscores()
            .find(|&at| receipt.is_some_and(|receipt| receipt.user == user(at)))
            .or_else(|| underscores().find(|&at| self.context.is_listed(user(at))))
            .or_else(|| underscores().take_while(|&at| at < self.common_prefix_len).last())
            .or_else(|| head.rfind('_'))?;
        let batch = Batch::Blackboard(head[..at].to_owned());
        let mut label = Label::new(user(at), None, own.unwrap_or("receipt.txt"), batch);
        label.sender.aliases.extend(receipt.map(|receipt| receipt.full_name.clone()));
        Some(Label { sent: local_time(sent), ..label })
    }
}

pub fn is_receipt(name: &str) -> bool {
    Name::of(name).is_some_and(|name| name.own.is_none())
}
