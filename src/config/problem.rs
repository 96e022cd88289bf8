//! Lays `config.toml` and the options over a problem. Each changes only what it names.

use super::Layers;
use super::file::LayoutTable;
use crate::language::Languages;
use crate::problem::{Cases, GroupRules, Inputs, Problem, ProblemLimits, TimeLimit, Validator};

impl Layers<'_> {
    pub fn problem(self, base: Problem) -> anyhow::Result<Problem> {
        let Self { file, options, folder, .. } = self;
        let mut base = self.with_values(self.with_check(base)?)?;
        if !file.languages.is_empty() {
            let defaults = base.conventions().map(|conventions| &conventions.defaults);
            base.languages = self.in_file(Languages::new(&file.languages, defaults, folder))?;
        }
        if let Some(package) = &mut base.package {
            package.conventions.prefers_pypy &= !file.languages.contains_key("python");
        }
        let own_layout = self.in_file(file.layout.as_ref().map(LayoutTable::layout).transpose())?;
        let layout = options.layout.as_ref().map(LayoutTable::layout).transpose()?.or(own_layout);
        let groups = file.groups.iter().map(|(name, table)| table.rule(name)).collect::<Result<_, _>>();
        let may_lack_answers =
            options.layout.as_ref().or(file.layout.as_ref()).is_some_and(|it| it.answer.is_none());
        Ok(Problem {
            cases: Cases { layout: layout.unwrap_or(base.cases.layout), may_lack_answers, ..base.cases },
            groups: self.in_file(groups.and_then(GroupRules::new))?,
            limits: self.limits(base.limits),
            raw_input: options.raw_input || file.raw_input || base.raw_input,
            file_io: options.file_io.clone().or(file.file_io.clone()).or(base.file_io),
            program: self.program_rules(&base.languages)?,
            inputs: self.inputs(base.inputs),
            language_settings: file.language_settings.clone(),
            ..base
        })
    }

    fn limits(self, base: ProblemLimits) -> ProblemLimits {
        let (file, options) = (&self.file.limits, &self.options.limits);
        ProblemLimits {
            time: options.time.or(file.time).map_or(base.time, |time| TimeLimit::Fixed(time.0)),
            memory: options.memory.or(file.memory).map_or(base.memory, |size| size.0),
            output: options.output.or(file.output).map(|size| size.0).or(base.output),
        }
    }

    fn inputs(self, base: Inputs) -> Inputs {
        let Self { file, options, .. } = self;
        let protocol = options.check.protocol.or(file.check.protocol).unwrap_or_default();
        // Each layer's arguments are for its own generator.
        let generator = self.path(|table| &table.generator);
        let own_arguments = file.generator_args.clone().filter(|_| options.generator.is_none());
        let arguments = options.generator_args.clone().or(own_arguments).map(|words| words.0);
        Inputs {
            generator_args: arguments
                .or(generator.is_none().then_some(base.generator_args))
                .unwrap_or_default(),
            generator: generator.or(base.generator),
            validators: self
                .path(|table| &table.validator)
                .map_or(base.validators, |path| vec![Validator { path, protocol }]),
            ..base
        }
    }
}
