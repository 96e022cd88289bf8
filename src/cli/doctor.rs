use clap::Args;

use super::options::SettingsFile;
use super::print;
use crate::language::{Language, Languages};
use crate::model::{RunError, SharedSort, printable};
use crate::parallel;
use crate::process::{Launchers, Sandbox};
use crate::program::{Cache, Toolchain, Tools};
use crate::render::{BAD, BOLD, DIM, GOOD, Table, paint};

#[derive(Args)]
#[command(after_help = "Example:\n  docket doctor")]
pub struct Doctor {
    #[command(flatten)]
    settings: SettingsFile,
}

impl Doctor {
    pub fn execute(&self) -> anyhow::Result<u8> {
        let settings = self.settings.load(&Default::default())?;
        let cache = match Cache::open().folder {
            Some(folder) => printable(&folder.to_string_lossy()),
            None => {
                "none, so every run builds from scratch; set XDG_CACHE_HOME to a folder that you can write"
                    .to_owned()
            }
        };
        let table = toolchains(&settings.problem.languages);
        print(format_args!("{table}\n{}\n{} {cache}\n", isolation(), paint(BOLD, "Build cache:"))).map(|()| 0)
    }
}

fn toolchains(known: &Languages) -> Table {
    let tools = Tools::new();
    let mut languages: Vec<&Language> = known.iter().collect();
    languages.order_by(|a, b| a.name.cmp(&b.name));
    let describe = |language: &&Language| {
        let found = Toolchain::find(language, &tools, &known.folder, &|| false);
        let (state, detail) = match found.as_ref().map(|toolchain| toolchain.tools.first()) {
            Ok(Some((_, tool))) => {
                let version = tools.version(tool).unwrap_or_default();
                let path = printable(&tool.path.to_string_lossy());
                (paint(GOOD, "found"), format!("{path} {}", paint(DIM, printable(&version))))
            }
            Ok(None) => (paint(GOOD, "found"), "needs no tool".to_owned()),
            Err(RunError::Judge(cause) | RunError::Jury(cause)) => {
                (paint(BAD, "missing"), printable(&cause.replace('\n', " ")))
            }
            Err(RunError::Stopped) => (paint(DIM, "unknown"), String::new()),
        };
        let extensions: Vec<String> =
            language.extensions().iter().take(3).map(|extension| format!(".{extension}")).collect();
        [printable(&language.name), printable(&extensions.join(" ")), state, detail]
    };
    let mut table = Table::new(["Language", "Files", "State", "Toolchain"], usize::MAX);
    parallel::map(&languages, describe).into_iter().for_each(|row| table.row(row));
    table
}

fn isolation() -> String {
    let label = paint(BOLD, "Sandbox:");
    let launchers = match Launchers::confined(Sandbox::default()) {
        Ok(launchers) => launchers,
        Err(cause) => {
            return format!(
                "{label} {}: {cause:#}\n  Until then, judge only programs that you trust, with --no-sandbox.",
                paint(BAD, "not available"),
            );
        }
    };
    let mut text =
        format!("{label} {} ({})", paint(GOOD, "available"), launchers.isolation().mechanisms.join(", "));
    if let Some(cause) = &launchers.without_namespaces {
        text += &format!(
            "\n  Without namespaces: {cause}\n  Every guard still holds, but programs get no /tmp or /dev/shm, which Python's multiprocessing\n  \
             needs, and the private folder's size is measured and not enforced by the kernel.\n  \
             To add them, allow unprivileged user namespaces (on Ubuntu, the sysctl\n  \
             kernel.apparmor_restrict_unprivileged_userns)."
        );
    }
    if launchers.lacks_listener {
        text += "\n  Without a seccomp listener, since the only one is taken, as under WSL 2's mirrored networking.\n  \
                 Every guard still holds, but a program that ignores SIGCHLD can hide its children's CPU time.\n  \
                 To free it, set `networkingMode=nat` in .wslconfig and run `wsl --shutdown`.";
    }
    text
}
