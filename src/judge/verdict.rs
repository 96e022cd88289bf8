//! Decides from how a program ended whose fault that is. Everything here is pure.

use crate::check::{Interaction, Judgement};
use crate::model::{Failure, Limits, RunError, Size, Time, Verdict, error_line, readable};
use crate::process::{Ending, Exit, Resource, signal_name};

/// A Python traceback of this length is a dozen calls deep.
const STDERR_LINES: usize = 40;
/// Of a longer text the first lines are kept too, since Java names its exception there.
const FIRST_STDERR_LINES: usize = 2;
const LAST_STDERR_LINES: usize = 12;
const STDERR_LINE_CHARACTERS: usize = 200;

/// Returns the verdict that a run has earned whatever it printed, if any. `out_of_memory` is what its
/// runtime prints when it is refused memory.
pub fn fault(exit: &Exit, limits: &Limits, output_limit: u64, out_of_memory: &[String]) -> Option<Failure> {
    use Verdict::*;
    let too_slow = || TimeLimit.because(format!("used more than {} of CPU time", Time(limits.time)));
    let too_large = || MemoryLimit.because(format!("needed more than {} of memory", Size(limits.memory)));
    let crashed = |how: String| {
        let stderr = readable(&exit.stderr);
        let was_refused_memory = out_of_memory.iter().any(|words| stderr.contains(words));
        let Failure { verdict, message } =
            if was_refused_memory { too_large() } else { RuntimeError.because(how) };
        verdict.because(format!("{message}\n{}", abridged(&stderr)).trim_end())
    };
    Some(match exit.ending {
        Ending::Starved => {
            JudgeError.because("the machine is too busy to time this run; try again when it is quieter")
        }
        // It was allowed to go on only to show how slow it is, so what else it then did does not count.
        _ if exit.cpu > limits.cutoff() => too_slow(),
        Ending::Exceeded(Resource::Output) => {
            OutputLimit.because(format!("wrote more than {}", Size(output_limit)))
        }
        Ending::Exceeded(Resource::Files) => OutputLimit.because("wrote more files than the sandbox holds"),
        Ending::Exceeded(Resource::Memory) => too_large(),
        _ if exit.memory > Some(limits.memory) => too_large(),
        Ending::Exceeded(Resource::Cpu) => too_slow(),
        _ if exit.cpu > limits.time => too_slow(),
        Ending::Exceeded(Resource::Wall) => TimeLimit.because(format!(
            "was still sleeping or waiting after {} on the wall clock",
            Time(limits.wall())
        )),
        Ending::Signalled(signal) => crashed(format!("killed by {}", signal_name(signal))),
        Ending::Exited(0) => return None,
        Ending::Exited(code) => crashed(format!("exit code {code}")),
    })
}

/// Returns whether busy neighbours could be the reason that a run was too slow.
pub fn may_be_slowed_by_load(exit: &Exit, limits: &Limits) -> bool {
    let is_near_miss =
        exit.cpu > limits.time && exit.cpu <= limits.cutoff() && !matches!(exit.ending, Ending::Exceeded(_));
    is_near_miss || exit.was_starved()
}

/// The side that failed first decides.
pub fn of_interaction(
    interaction: &Interaction,
    limits: &Limits,
    out_of_memory: &[String],
) -> Result<Judgement, RunError> {
    let exit = interaction.solver.as_ref().filter(|_| !interaction.interactor_was_first);
    let fault = exit.and_then(|exit| fault(exit, limits, limits.output_for(0), out_of_memory));
    let Some(Failure { verdict, message }) = fault else { return interaction.judgement.clone() };
    if !exit.is_some_and(is_waiting) {
        return Ok(Judgement::failed(verdict, message));
    }
    // A solver that was only waiting cannot be blamed for an interactor that kept it waiting.
    if interaction.interactor_stalled || interaction.interactor_busy > limits.wall() / 2 {
        let slow = "the interactor kept the solver waiting past the wall-clock limit; speed it up, or raise --time-limit";
        return Err(interaction.judgement.clone().err().unwrap_or(RunError::Jury(slow.to_owned())));
    }
    Ok(Judgement::failed(verdict, format!("{message}; it may not be flushing its output")))
}

pub fn is_doubtful_interaction(interaction: &Interaction, limits: &Limits) -> bool {
    interaction.solver.as_ref().is_some_and(|exit| may_be_slowed_by_load(exit, limits))
        || was_kept_waiting(interaction, limits)
}

pub fn was_kept_waiting(interaction: &Interaction, limits: &Limits) -> bool {
    interaction.solver.as_ref().is_some_and(is_waiting) && interaction.interactor_busy > limits.wall() / 4
}

fn is_waiting(exit: &Exit) -> bool {
    exit.ending == Ending::Exceeded(Resource::Wall)
}

/// Picks the line of a compiler's output that says most.
pub fn brief(words: &str) -> String {
    error_line(words).or(words.lines().next()).unwrap_or_default().chars().take(300).collect()
}

/// Returns the text whole if it is short, and otherwise its two ends, with a mark between them.
pub fn abridged(stderr: &str) -> String {
    // AddressSanitizer follows its one-line summary with a page of memory dump.
    let stderr = stderr.split("Shadow bytes around the buggy address").next().unwrap_or_default();
    let end_of = |line: &str| match line.char_indices().nth_back(STDERR_LINE_CHARACTERS) {
        Some((cut, _)) => format!("…{}", &line[cut..]),
        None => line.to_owned(),
    };
    let mut lines = Vec::from_iter(stderr.lines().filter(|line| !line.trim().is_empty()));
    if lines.len() > STDERR_LINES {
        lines.splice(FIRST_STDERR_LINES..lines.len() - LAST_STDERR_LINES, ["[...]"]);
    }
    Vec::from_iter(lines.into_iter().map(end_of)).join("\n")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::model::MIB;

    const LIMITS: Limits = Limits { time: Duration::from_secs(1), memory: 64 * MIB, output: None };

    fn exit(ending: Ending, cpu_ms: u64, memory_mib: u64, stderr: &str) -> Exit {
        let (cpu, wall) = (Duration::from_millis(cpu_ms), Duration::from_secs(3));
        Exit { memory: Some(memory_mib * MIB), stderr: stderr.into(), ..Exit::timed(ending, cpu, wall) }
    }

    #[test]
    fn a_passed_limit_outranks_the_way_that_the_program_ended() {
        use Verdict::*;
        for (exit, verdict) in [
            (exit(Ending::Exited(0), 1000, 64, "MemoryError"), None),
            (exit(Ending::Exited(0), 1001, 1, ""), Some(TimeLimit)),
            (exit(Ending::Exited(0), 1, 65, ""), Some(MemoryLimit)),
            (exit(Ending::Signalled(11), 1, 65, ""), Some(MemoryLimit)),
            (exit(Ending::Signalled(11), 1200, 1, ""), Some(TimeLimit)),
            (exit(Ending::Signalled(11), 1, 1, ""), Some(RuntimeError)),
            (exit(Ending::Exited(1), 1, 1, "MemoryError"), Some(MemoryLimit)),
            (exit(Ending::Exceeded(Resource::Wall), 1, 1, ""), Some(TimeLimit)),
            (exit(Ending::Exceeded(Resource::Output), 1200, 1, ""), Some(OutputLimit)),
            (exit(Ending::Exceeded(Resource::Memory), 4000, 65, ""), Some(TimeLimit)),
            (exit(Ending::Starved, 1, 1, ""), Some(JudgeError)),
        ] {
            assert_eq!(
                fault(&exit, &LIMITS, MIB, &["MemoryError".into()]).map(|fault| fault.verdict),
                verdict,
                "{exit:?}"
            );
        }
    }

    #[test]
    fn only_a_near_miss_or_a_starved_run_is_in_doubt() {
        let asleep = exit(Ending::Exceeded(Resource::Wall), 1, 1, "");
        assert!(may_be_slowed_by_load(&exit(Ending::Exited(0), 1100, 1, ""), &LIMITS));
        assert!(may_be_slowed_by_load(&Exit { waited: Duration::from_secs(1), ..asleep.clone() }, &LIMITS));
        assert!(!may_be_slowed_by_load(&asleep, &LIMITS));
        assert!(!may_be_slowed_by_load(&exit(Ending::Exited(0), 990, 1, ""), &LIMITS));
        assert!(!may_be_slowed_by_load(&exit(Ending::Exceeded(Resource::Cpu), 1510, 1, ""), &LIMITS));
    }
}
