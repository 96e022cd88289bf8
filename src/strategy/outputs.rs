//! Ready outputs as a strategy: each case takes the file that is named after it.

use std::collections::HashMap;
use std::sync::Arc;

use crate::bundle::{Bundle, BundleError, Entry};
use crate::content::Content;
use crate::model::{Digest, Failure, Limits, SharedSort, Verdict, first_few};
use crate::suite::{CaseMatch, CaseNames, Fit};

pub struct Outputs<'a> {
    /// Each case has the files that fit it best.
    files: HashMap<&'a str, (Fit, Vec<&'a Entry>)>,
    /// This ends the message for a case without a file.
    absence: String,
    pub limits: Limits,
}

impl<'a> Outputs<'a> {
    pub fn pair(bundle: &'a Bundle, cases: &'a CaseNames, limits: Limits) -> Self {
        let (mut files, mut strays) = (HashMap::with_capacity(bundle.files.len()), Vec::new());
        for file in &bundle.files {
            let Some(CaseMatch { case, fit }) = cases.case_of(&file.name) else {
                strays.push(&file.name);
                continue;
            };
            let (best, rivals) = files.entry(&**case).or_insert((fit, Vec::new()));
            if fit > *best {
                *best = fit;
                rivals.clear();
            }
            rivals.extend((fit == *best).then_some(file));
        }
        let mut absence = String::new();
        if !strays.is_empty() {
            absence = format!("; these are named after none: {:.300}", first_few(strays.into_iter()));
        }
        Self { files, absence, limits }
    }

    /// Names a file that is taken for a case, and one that is not, if there are such.
    pub fn ambiguity(bundle: &Bundle, cases: &CaseNames) -> Option<String> {
        let mut seen = HashMap::with_capacity(bundle.files.len());
        bundle.files.iter().find_map(|file| {
            let CaseMatch { case, fit } = cases.case_of(&file.name).filter(|found| found.fit.is_likely())?;
            let mut rivals = [(fit, &file.name), seen.insert(case, (fit, &file.name))?];
            rivals.order();
            Some(format!(
                "holds several files for one case, such as {:.60} and {:.60}",
                rivals[1].1, rivals[0].1
            ))
        })
    }

    pub fn open(&self, case: &Arc<str>, most: u64) -> Result<Content, Failure> {
        let Some((_, files)) = self.files.get(&**case) else {
            let message = format!("no file is named after this case; call it {case}.out{}", self.absence);
            return Err(Verdict::Missing.because(message));
        };
        let open = |file: &Entry| {
            file.open(most).map_err(|error| match error {
                BundleError::Sender(cause) => Verdict::Missing.because(cause),
                BundleError::TooLarge(cause) => Verdict::OutputLimit.because(cause),
                BundleError::Judge(cause) => Verdict::JudgeError.because(cause),
            })
        };
        let digest = |content: &Content| {
            content
                .digest()
                .map_err(|error| Verdict::JudgeError.because(format!("cannot read the output: {error}")))
        };
        let output = open(files[0])?;
        // Copies are harmless. Choosing among different files would be a guess, or a free second try.
        for other in &files[1..] {
            if files.len() > 8 || digest(&open(other)?)? != digest(&output)? {
                let names = first_few(files.iter().map(|file| &file.name));
                return Err(Verdict::Missing
                    .because(format!("several files are named after this case; keep one: {names}")));
            }
        }
        Ok(output)
    }

    /// The digest changes whenever a verdict could. It is `None` where a file is past `most` bytes, or cannot be read.
    pub fn digest(&self, most: u64) -> Option<Digest> {
        let of_file = |file: &&Entry| Some((file.name.clone(), file.open(most).ok()?.digest().ok()?));
        let files =
            self.files.iter().flat_map(|(case, (_, files))| files.iter().map(move |file| (case, file)));
        let mut digests =
            files.map(|(case, file)| Some((case, of_file(file)?))).collect::<Option<Vec<_>>>()?;
        digests.order_by_key(|(case, _)| **case);
        Some(Digest::cache_key(&(digests, &self.absence)))
    }
}
