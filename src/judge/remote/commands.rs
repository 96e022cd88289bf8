//! Refuses a command line that would mean something else on a worker.

use std::path::{Path, PathBuf};

use anyhow::bail;

use crate::judge::Setup;

/// Every worker has its own of these folders.
const SYSTEM: [&str; 6] = ["/bin", "/dev", "/lib", "/proc", "/sys", "/usr"];

/// Fails if a word names a file of this machine, or has such a name in it, as `--weights=w.bin` and a line for `sh` do.
pub fn ensure_portable(name: &str, words: &[String], folder: &Path, setup: Setup<'_>) -> anyhow::Result<()> {
    let Setup { problem, options, .. } = setup;
    let shared = options.sandbox_read.iter().flat_map(std::path::absolute);
    let shared = Vec::from_iter(SYSTEM.map(PathBuf::from).into_iter().chain(shared));
    let is_everywhere = |text: &str| {
        let is_of_a_case = |own: &String| own == text.trim_start_matches("./");
        shared.iter().any(|folder| Path::new(text).starts_with(folder))
            || problem.file_io.iter().any(|files| files.names().any(is_of_a_case))
    };
    for (index, word) in words.iter().enumerate() {
        let is_named = |text: &&str| {
            // A command's first word is looked for on the PATH, and a bare word may be a folder's name by chance.
            let is_file = folder.join(text).is_file() && (index > 0 || text.contains('/'));
            let is_folder =
                text.contains('/') && text.contains(char::is_alphabetic) && folder.join(text).is_dir();
            (is_file || is_folder) && !is_everywhere(text)
        };
        let pieces = word.split(|c: char| c.is_whitespace() || "=:,;<>|&()'\"`@".contains(c));
        let mut pieces = pieces.filter(|piece| piece.contains(char::is_alphabetic)).chain([&**word]);
        let module = if index > 0 && words[index - 1] == "-m" { module_files(word) } else { Vec::new() };
        if let Some(file) = pieces.find(is_named).or(module.iter().map(String::as_str).find(is_named)) {
            bail!(
                "`{name:.100}` cannot run on workers, since it names {file}, which is on this machine only; give a source or an \
                 executable with -s and its arguments with --args, and data with --support"
            );
        }
    }
    Ok(())
}

/// Lists the files that `python -m` may start for a module's name.
fn module_files(module: &str) -> Vec<String> {
    let path = module.replace('.', "/");
    vec![format!("{path}.py"), format!("{path}/__main__.py")]
}
