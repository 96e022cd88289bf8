use std::path::PathBuf;

use anyhow::{bail, ensure};
use clap::Args;

use super::interrupt::Interrupt;
use super::options::{JudgingOptions, SuiteOptions, ensure_inputs_usable, references};
use super::{FAILED, print};
use crate::config::CaseSource;
use crate::model::{Note, first_few, printable};
use crate::problem::Cases;
use crate::recipes::{Difference, Purpose, Request, differences, leftovers, make_cases};
use crate::render::{self, Progress, count};

const FILES_SHOWN: usize = 20;

#[derive(Args)]
#[command(after_help = "Examples:\n  docket build\n  docket build --check")]
pub struct Build {
    /// The folder of cases, or a problem package [default: cases]
    cases: Option<PathBuf>,
    /// Write nothing, and exit with 1 if a file is missing or differs
    #[arg(long)]
    check: bool,
    /// The strategy that answers [[generate]]'s cases [default: all in the settings that should pass, which must agree]
    #[arg(short, long, value_name = "STRATEGY")]
    strategy: Option<PathBuf>,
    #[command(flatten)]
    suite: SuiteOptions,
    #[command(flatten)]
    judging: JudgingOptions,
}

impl Build {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let interrupt = Interrupt::catch()?;
        let stop = &|| interrupt.is_received();
        let settings = self.judging.settings(self.suite.table(&self.cases, None), CaseSource::Description)?;
        let (problem, shown) = (&settings.problem, settings.problem.cases.path.display());
        ensure!(
            !problem.cases.description.recipes.is_empty(),
            "nothing describes the cases of {shown}; add [[generate]] to config.toml, or give a package of Polygon, Library Checker or TPS"
        );
        ensure!(
            self.check || !problem.cases.real_path()?.is_file(),
            "cases cannot be written into {shown}; unpack it, and give the folder"
        );
        ensure!(
            self.strategy.is_none() || problem.package.is_none(),
            "a package's main solution gives its answers; drop -s"
        );
        ensure!(self.suite.shard.is_none(), "cases are not built in shards; choose some with --filter");
        ensure_inputs_usable(problem)?;

        let progress = Progress::without_bars();
        let references = &|| references(&settings, self.strategy.as_deref());
        let request = Request {
            purpose: Purpose::Building,
            references,
            status: &|text| progress.set_status(text),
            stop,
        };
        let cases = &make_cases(problem, &settings.run_options(), &request)?.cases;
        drop(progress);
        if let Some(code) = interrupt.exit_code() {
            return print("Interrupted: nothing was written\n").map(|()| code);
        }
        ensure_all_made(cases)?;
        let differences = differences(cases);
        if !self.check {
            differences.iter().try_for_each(Difference::write)?;
        }
        print(self.summary(cases, &differences))?;
        Ok(if self.check && !differences.is_empty() { FAILED } else { 0 })
    }

    fn summary(&self, cases: &Cases, differences: &[Difference]) -> String {
        let line = |Difference { path, is_missing, .. }: &Difference| {
            let words = if self.check { ["Differs", "Missing"] } else { ["Changed", "Created"] };
            format!("{} {}\n", words[usize::from(*is_missing)], printable(&path.display().to_string()))
        };
        let mut text: String = differences.iter().take(FILES_SHOWN).map(line).collect();
        text.extend(
            differences
                .get(FILES_SHOWN..)
                .filter(|rest| !rest.is_empty())
                .map(|rest| format!("… and {} more\n", rest.len())),
        );
        let others = Vec::from_iter(leftovers(cases).iter().map(|path| path.display().to_string()));
        let warning = (!others.is_empty())
            .then(|| Note::warning(format!("not described, and still judged: {}", first_few(others.iter()))));
        let (files, all) = (count(differences.len(), "file"), count(cases.made.len(), "case"));
        let last = match (differences.is_empty(), self.check) {
            (true, _) => format!("Up to date: {all}"),
            (false, true) => format!("Out of date: {files} of {all}; `docket build` writes them"),
            (false, false) => format!("Wrote {files} for {all}"),
        };
        format!("{text}{}{last}\n", render::notes(warning.as_slice()))
    }
}

fn ensure_all_made(Cases { made, .. }: &Cases) -> anyhow::Result<()> {
    ensure!(!made.is_empty(), "the filter selects no case that is described");
    let faulty = Vec::from_iter(made.iter().filter_map(|case| Some((&case.name, case.fault.as_ref()?))));
    let Some((name, fault)) = faulty.first() else { return Ok(()) };
    let names = first_few(faulty.iter().map(|(name, _)| name));
    bail!("cannot make {names}, so nothing was written\n{name}: {}", fault.message)
}
