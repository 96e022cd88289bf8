//! Says what the sandbox refused a run that then failed.

use crate::model::{Verdict, readable};
use crate::process::{Exit, Refusal};

/// Runtimes print these when Landlock, seccomp or a read-only mount refuses them.
#[rustfmt::skip]
const COMPLAINTS: &[&str] = &[
    "Permission denied", "permission denied", "Operation not permitted", "operation not permitted",
    "Read-only file system", "read-only file system", "AccessDeniedException",
];

/// Returns a phrase to follow "the sandbox refused".
pub fn describe(verdict: Verdict, exit: &Exit) -> Option<String> {
    let stderr = readable(&exit.stderr);
    let complaint = stderr.lines().rev().find(|line| COMPLAINTS.iter().any(|words| line.contains(words)));
    let has_crashed_silently = verdict == Verdict::RuntimeError && stderr.trim().is_empty();
    match (&exit.refused, complaint.and_then(path_in)) {
        (Some(Refusal::SharedFolder(folder)), _) => {
            Some(format!("a file in {folder}, which programs get only where the machine has user namespaces"))
        }
        (Some(Refusal::MoreTasks(most)), _) => Some(format!("more than {most} processes and threads")),
        (_, Some(path)) => Some(format!("{path:.200}")),
        // Java asks for a socket as it loads its file classes, and does well without one.
        (Some(Refusal::Network), None) if complaint.is_some() || has_crashed_silently => {
            Some("the network".to_owned())
        }
        (_, None) => complaint.map(|line| format!("a call, with `{:.200}`", line.trim())),
    }
}

/// Finds the last absolute path in a message, whether or not it is in quotes.
fn path_in(line: &str) -> Option<&str> {
    let quoted = line.rsplit(['\'', '"']).skip(1).step_by(2).find(|text| text.starts_with('/'));
    let bare =
        || line.rsplit(' ').find(|word| word.starts_with('/')).map(|word| word.trim_end_matches([':', ',']));
    quoted.or_else(bare)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::process::Ending;

    #[test]
    fn the_refused_thing_is_found_in_each_runtimes_words() {
        for (stderr, refused, expected) in [
            ("PermissionError: [Errno 13] Permission denied: '/home/a b/x'", None, Some("/home/a b/x")),
            ("java.io.FileNotFoundException: /etc/x (Permission denied)\n\tat A.main", None, Some("/etc/x")),
            ("open /var/x: read-only file system", Some(Refusal::Network), Some("/var/x")),
            ("chown: Operation not permitted", None, Some("a call, with `chown: Operation not permitted`")),
            ("", Some(Refusal::Network), Some("the network")),
            ("java.lang.NullPointerException", Some(Refusal::Network), None),
            ("IndexError: /x", None, None),
        ] {
            let exit = Exit::timed(Ending::Exited(1), Duration::ZERO, Duration::ZERO);
            let exit = Exit { stderr: stderr.into(), refused, ..exit };
            assert_eq!(describe(Verdict::RuntimeError, &exit).as_deref(), expected, "{stderr}");
        }
    }
}
