//! Follows recipes, with programs that have been built.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, anyhow};
use sha2::{Digest as _, Sha256};

use super::Job;
use super::cache::{Cache, Stored};
use crate::check::JuryProgram;
use crate::judge::{Engine, OpenCase, Validators};
use crate::model::{CaseResult, Code, Digest, Failure, RunError, Status, Stop, StrategyId, Verdict};
use crate::parallel;
use crate::problem::{CaseSpec, Fault, GeneratorCall, InputOrigin, Inputs, MadeCase, Problem, Recipe};

/// One run of a generator hands over at most this many files, since each takes a descriptor.
const FILES_AT_A_TIME: usize = 100;

pub struct Maker<'a> {
    engine: &'a Engine<'a>,
    generators: BTreeMap<&'a Path, Generator<'a>>,
    validators: &'a Validators<'a>,
    specs: HashMap<&'a str, &'a Arc<CaseSpec>>,
    keys: Keys,
    cache: Cache,
    stop: Stop<'a>,
}

struct Generator<'a> {
    program: JuryProgram<'a>,
    key: Digest,
}

/// Each key covers all that a step depends on, beside the case itself.
struct Keys {
    validating: Digest,
    answering: Digest,
    agreeing: Digest,
}

/// The generated inputs are known by their call, and by the name of their file if they have one.
type Generated<'j> = BTreeMap<(&'j GeneratorCall, Option<&'j str>), Result<Stored, RunError>>;

impl<'a> Maker<'a> {
    /// Fails if a program did not build.
    pub fn new(
        engine: &'a Engine<'a>,
        generators: BTreeMap<&'a Path, JuryProgram<'a>>,
        cache: Cache,
        stop: Stop<'a>,
    ) -> Result<Self, RunError> {
        let Problem { cases, inputs, check, file_io, raw_input, language_settings, built_in, .. } =
            engine.setup().problem;
        let (validators, mut references) = (engine.validators()?, Vec::new());
        for (runner, strategy) in engine.runners.iter().zip(engine.workspace.strategies) {
            if let Some(failure) = engine.build_failure(runner) {
                return Err(failed(&strategy.name, failure));
            }
            let program = runner.as_ref().ok().and_then(|runner| runner.program());
            references
                .push(program.map_or_else(|| Digest::of([&strategy.name]), |program| program.content_key()));
        }
        let of_validators =
            Vec::from_iter(validators.programs.iter().map(|it| (it.program.content_key(), it.protocol)));
        let of_jury = check.interactor.as_ref().map(|_| engine.checkers_key());
        let keys = Keys {
            validating: Digest::cache_key(&(of_validators, built_in, raw_input, language_settings)),
            answering: Digest::cache_key(&(
                references.first(),
                of_jury,
                file_io,
                raw_input,
                language_settings,
            )),
            agreeing: Digest::cache_key(&(&references, engine.checkers_key(), check.rule, language_settings)),
        };
        let Inputs { header, footer, is_tidied, .. } = inputs;
        let generator = |(path, program): (&'a Path, JuryProgram<'a>)| {
            let key = Digest::cache_key(&(
                program.program.content_key(),
                header,
                footer,
                is_tidied,
                language_settings,
            ));
            (path, Generator { program, key })
        };
        let (generators, specs) = (
            generators.into_iter().map(generator).collect(),
            cases.listed().iter().map(|case| (&*case.name, &case.spec)),
        );
        Ok(Self { engine, generators, validators, specs: specs.collect(), keys, cache, stop })
    }

    pub fn make(&self, jobs: &[Job<'_>], status: Status<'_>) -> Vec<MadeCase> {
        let (generated, done) = (self.generate_all(jobs, status), AtomicUsize::new(0));
        parallel::map(jobs, |job| {
            status(format!("Answering the cases: {} of {}", done.fetch_add(1, Relaxed) + 1, jobs.len()));
            let mut made = MadeCase { name: job.recipe.name.clone(), input: None, answer: None, fault: None };
            made.fault = self.finish(job, &generated, &mut made).err();
            made
        })
    }

    /// Each call is made once, however many cases come from it.
    fn generate_all<'j>(&self, jobs: &[Job<'j>], status: Status<'_>) -> Generated<'j> {
        let mut wanted = BTreeMap::<_, Vec<&str>>::new();
        for job in jobs.iter().filter(|job| job.existing.is_none()) {
            if let InputOrigin::Generated { call, file } = &job.recipe.origin {
                wanted.entry((call, file.is_some())).or_default().extend(file.as_deref());
            }
        }
        let runs = wanted.iter().flat_map(|(&(call, _), files)| {
            files
                .chunks(FILES_AT_A_TIME)
                .chain(files.is_empty().then_some(&[][..]))
                .map(move |files| (call, files))
        });
        let (count, done) = (runs.clone().count(), AtomicUsize::new(0));
        let inputs = parallel::map(runs, |(call, files)| {
            status(format!("Generating the inputs: {} of {count}", done.fetch_add(1, Relaxed) + 1));
            let names =
                Vec::from_iter(files.iter().copied().map(Some).chain(files.is_empty().then_some(None)));
            let stored = self.generate(call, files, &names);
            let result =
                |index: usize| stored.as_ref().map(|stored| stored[index].clone()).map_err(Clone::clone);
            Vec::from_iter(names.iter().enumerate().map(|(index, &name)| ((call, name), result(index))))
        });
        inputs.into_iter().flatten().collect()
    }

    fn generate(
        &self,
        call: &GeneratorCall,
        files: &[&str],
        names: &[Option<&str>],
    ) -> Result<Vec<Stored>, RunError> {
        let Generator { program, key } = &self.generators[&*call.program];
        let keys = Vec::from_iter(names.iter().map(|name| Digest::cache_key(&(key, &call.arguments, name))));
        if let Some(stored) = keys.iter().map(|&key| self.cache.find(key)).collect() {
            return Ok(stored);
        }
        let name = call.program.file_name().unwrap_or_default().display();
        let shown = || format!("{name} {}", call.arguments.join(" ")).trim_end().to_owned();
        let texts = program
            .run_generator(&call.arguments, files, self.stop)
            .map_err(|error| error.context(format_args!("{:.200}", shown())))?;
        let keep = |(key, text)| {
            Ok(self.cache.keep(key, &self.inputs().finish_generated(text).context(UNREADABLE)?)?)
        };
        keys.into_iter().zip(texts).map(keep).collect()
    }

    /// Takes the steps that follow an input's generation, and records the files that it gets to.
    fn finish(&self, job: &Job<'_>, generated: &Generated<'_>, made: &mut MadeCase) -> Result<(), Fault> {
        let Recipe { name, hashes, .. } = job.recipe;
        let input = self.input(job, generated).map_err(fault(Code::MissingInput))?;
        made.input = Some(input.path.clone());
        let spec = self.specs.get(&**name).copied();
        let open = || {
            Ok::<_, RunError>(
                self.engine.cases.with_spec(spec, name.clone(), input.open()?).context(UNREADABLE)?,
            )
        };
        if self.validators.exist() {
            let key = Digest::cache_key(&(
                self.keys.validating,
                input.digest,
                spec.map(|spec| &spec.validator_calls),
            ));
            self.cache.check_once(key, || self.ensure_valid(&open()?)).map_err(fault(Code::InvalidInput))?;
        }
        if job.recipe.answer.is_none() {
            return Ok(());
        }
        let solve = || {
            let solved = self.engine.solve(&self.engine.runners[0], &open()?, self.stop);
            solved.map_err(|failure| failed(&self.engine.workspace.strategies[0].name, failure))
        };
        let key = Digest::cache_key(&(self.keys.answering, input.digest));
        let answer = self.cache.find_or_make(key, solve).map_err(fault(Code::MissingAnswer))?;
        made.answer = Some(answer.path.clone());
        if self.engine.runners.len() > 1 {
            let key = Digest::cache_key(&(self.keys.agreeing, input.digest, answer.digest));
            self.cache
                .check_once(key, || self.ensure_agreed(open()?, &answer))
                .map_err(fault(Code::DisputedAnswer))?;
        }
        let Some(hashes) = hashes else { return Ok(()) };
        [("input", &input, &hashes.input), ("answer", &answer, &hashes.answer)].into_iter().try_for_each(
            |(side, file, hash)| {
                let key = Digest::cache_key(&(file.digest, hash));
                self.cache
                    .check_once(key, || ensure_hash(side, file, hash, &hashes.listed_in))
                    .map_err(fault(Code::InvalidPackage))
            },
        )
    }

    fn input(&self, job: &Job<'_>, generated: &Generated<'_>) -> Result<Stored, RunError> {
        match (&job.existing, &job.recipe.origin) {
            (Some(path), _) => Ok(Stored::at(path.clone())?),
            (None, InputOrigin::Generated { call, file }) => generated[&(call, file.as_deref())].clone(),
            (None, InputOrigin::File(path)) => {
                let (file, inputs) = (Stored::at(path.clone())?, self.inputs());
                if !inputs.has_frame() {
                    return Ok(file);
                }
                let key = Digest::cache_key(&(file.digest, &inputs.header, &inputs.footer));
                self.cache.find_or_make(key, || Ok(inputs.framed(file.open()?).context(UNREADABLE)?))
            }
        }
    }

    fn inputs(&self) -> &Inputs {
        &self.engine.setup().problem.inputs
    }

    fn ensure_valid(&self, case: &OpenCase) -> Result<(), RunError> {
        let objection = self.validators.inspect(case.task(), self.stop)?.objection;
        objection.map_or(Ok(()), |objection| Err(anyhow!("the input is not valid: {objection}").into()))
    }

    /// Only a wrong answer disputes another. A right strategy may well be too slow for a case.
    fn ensure_agreed(&self, mut case: OpenCase, answer: &Stored) -> Result<(), RunError> {
        let (engine, strategies) = (self.engine, self.engine.workspace.strategies);
        engine.cases.set_answer(&mut case, answer.open()?).context(UNREADABLE)?;
        for other in StrategyId::all(strategies.len()).skip(1) {
            let CaseResult { verdict, message, .. } =
                engine.attempt(&engine.runners[other], &case, self.stop).result;
            let [first, other] = [&strategies[0].name, &strategies[other].name];
            match verdict {
                Verdict::WrongAnswer | Verdict::PartialCredit => {
                    return Err(
                        anyhow!("{first} and {other} should both be right, and differ: {message}").into()
                    );
                }
                Verdict::Skipped | Verdict::JudgeError => {
                    return Err(failed(other, verdict.because(message)));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

const UNREADABLE: &str = "cannot read the case";

fn ensure_hash(side: &str, file: &Stored, wanted: &str, listed_in: &str) -> Result<(), RunError> {
    let mut hasher = Sha256::new();
    file.open()?
        .any_chunk(|chunk| {
            hasher.update(chunk);
            false
        })
        .context(UNREADABLE)?;
    let found: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
    if found.eq_ignore_ascii_case(wanted) {
        return Ok(());
    }
    Err(anyhow!("the {side} that was made does not have the SHA-256 in {listed_in}; if it is new or was meant to change, put {found} there").into())
}

fn failed(strategy: &str, Failure { verdict, message }: Failure) -> RunError {
    match verdict {
        Verdict::Skipped => RunError::Stopped,
        _ => RunError::Judge(format!("{strategy}, which is to give the answers, gets {verdict}: {message}")),
    }
}

fn fault(code: Code) -> impl Fn(RunError) -> Fault {
    move |error| Fault { code, message: error.cause().unwrap_or("docket was interrupted".to_owned()) }
}
