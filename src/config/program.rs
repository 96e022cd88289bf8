//! Reads `[program]` and its options.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use serde::Deserialize;

use super::{ExitCodes, Layers, List};
use crate::language::Languages;
use crate::model::{Time, Words, shell};
use crate::problem::ProgramRules;

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ProgramTable {
    /// This folder has drivers, headers, libraries and data. They are laid over each program, and win.
    pub support: Option<PathBuf>,
    /// This folder is like `support`, but a program's own file wins.
    pub defaults: Option<PathBuf>,
    /// Take only programs in these languages.
    pub languages: List,
    /// Start from this file or class.
    pub main: Option<String>,
    /// A case's `.run` line may start the program as `./NAME`.
    pub name: Option<String>,
    /// This line for `sh` is run in a copy of the program's folder, in place of the language's compiler.
    pub build: Option<String>,
    /// The `build` line may take this long.
    pub build_time: Option<Time>,
    /// These words start the program. The default is the one executable that the build made.
    pub start: Option<Words>,
    /// These exit codes, besides 0, are not `RE`.
    pub ok_exit: Option<ExitCodes>,
}

impl Layers<'_> {
    pub fn program_rules(self, languages: &Languages) -> anyhow::Result<ProgramRules> {
        let (file, options) = (&self.file.program, &self.options.program);
        let text = |field: fn(&ProgramTable) -> &Option<String>| {
            field(options).clone().or(field(file).clone()).filter(|text| !text.trim().is_empty())
        };
        let named = |List(texts): &List| {
            let names =
                texts.iter().flat_map(|text| text.split([',', ';', ' '])).filter(|name| !name.is_empty());
            names.map(|name| Ok(languages.called(name)?.name.clone())).collect::<anyhow::Result<Vec<_>>>()
        };
        let rules = ProgramRules {
            support: self.path(|table| &table.program.support),
            defaults: self.path(|table| &table.program.defaults),
            languages: match options.languages.0[..] {
                [] => self.in_file(named(&file.languages).context("[program] languages"))?,
                _ => named(&options.languages).context("--languages")?,
            },
            main: text(|table| &table.main),
            name: text(|table| &table.name).map(|name| name.trim_start_matches("./").to_owned()),
            build: text(|table| &table.build),
            build_time: options.build_time.or(file.build_time).map(|time| time.0),
            start: options.start.clone().or(file.start.clone()).unwrap_or_default().0,
            ok_exit: options.ok_exit.clone().or(file.ok_exit.clone()).unwrap_or_default().0,
        };
        ensure_usable(&rules).map(|()| rules)
    }
}

fn ensure_usable(rules: &ProgramRules) -> anyhow::Result<()> {
    for folder in rules.folders() {
        ensure!(
            folder.is_dir(),
            "{} is not a folder; give the one that holds the files for each program",
            folder.display()
        );
    }
    if let Some(name) = &rules.name {
        let is_plain = Path::new(name).file_name().is_some_and(|own| own == name.as_str());
        ensure!(is_plain, "`{name}` cannot be a program's name; give one without a folder, such as wcat");
    }
    if let Some(sign) = rules.start.iter().find(|word| shell::OPERATORS.contains(&word.as_str())) {
        anyhow::bail!(
            "`{sign}` means nothing in --start, which is run without a shell; use --start \"sh -c '...'\""
        );
    }
    ensure!(
        rules.main.is_none() || rules.build.is_none(),
        "--main has no effect with --build; say what to run with --start"
    );
    Ok(())
}
