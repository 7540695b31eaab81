//! The programs that a manifest names.

use std::path::Path;

use indexmap::IndexMap;

use super::Manifest;
use super::keys::Programs;
use crate::Result;
use crate::formats::{Calling, command};
use crate::model::{
    Convention, Generator, Judge, Limits, Passes, Terms, TestScore, Tool, Validation, placeholders,
};

type Parts = (Judge, IndexMap<String, Generator>, Validation<Tool>);

impl Programs {
    pub(super) fn limits(&self) -> Limits {
        let usual = Limits::of_jury();
        Limits {
            time: self.time.unwrap_or(usual.time),
            memory: self.memory.unwrap_or(usual.memory),
            ..usual
        }
    }
}

impl Manifest {
    /// With no objective, an interactor's score is a share, as a plugin's is.
    pub(super) fn terms(&self) -> Terms {
        let score = match (self.objective, &self.plugin) {
            (Some(_), _) => TestScore::Open { full: 1.0, per_point: Some(1.0) },
            (None, Some(_)) => TestScore::One,
            (None, None) => TestScore::UpTo(1.0),
        };
        Terms { score, ..Terms::default() }
    }

    pub(super) fn parts(&self, folder: &Path) -> Result<Parts> {
        let mut generators = IndexMap::new();
        for (name, part) in &self.generators {
            let program =
                part.program.as_ref().map(|text| command::generator(text, folder, &self.params));
            let program = program.transpose()?.and_then(|generator| generator.program);
            generators.insert(name.clone(), Generator { program, ..self.generator(name)? });
        }
        let validators = self
            .programs
            .validator
            .iter()
            .map(|text| Ok((text.clone(), command::parse(text, folder)?)));
        let validation =
            Validation { validators: validators.collect::<Result<_>>()?, ..Validation::default() };
        let judge = match &self.plugin {
            Some(plugin) => Judge::Plugin(plugin.clone()),
            None => self.judge(folder)?,
        };
        Ok((judge, generators, validation))
    }

    fn judge(&self, folder: &Path) -> Result<Judge> {
        let Programs { convention, processes, fifos, passes, .. } = self.programs;
        let commands =
            self.oracles.iter().filter_map(|(name, part)| Some((name, part.program.as_ref()?)));
        let interactors =
            commands.map(|(name, text)| Ok((name.clone(), command::interactor(text, folder)?)));
        let checker =
            self.programs.checker.as_ref().map(|text| command::parse(text, folder)).transpose()?;
        let judge = Calling { convention, processes, fifos }.judge(
            interactors.collect::<Result<_>>()?,
            checker,
            &[],
        );
        let mut judge = judge.map_err(|error| {
            error.to_string().replace("--convention", "`convention` in [programs]:")
        })?;
        if let Judge::Programs(jury) = &mut judge {
            jury.protocol.passes = match (jury.protocol.convention, passes.unwrap_or(1)) {
                (Convention::Kattis, most) | (_, most @ 1) => Passes::UpTo(most),
                (Convention::Testlib, 2) if jury.protocol.is_interactive => {
                    Passes::Twice { interactive: true }
                }
                (Convention::Plain, 2) if jury.protocol.is_interactive => {
                    // It needs a file in which to leave the second run's input.
                    for Tool { args, .. } in jury.interactors.values_mut() {
                        if placeholders(args).next().is_none() {
                            args.splice(..0, ["{input}".into(), "{output}".into()]);
                        }
                    }
                    Passes::Twice { interactive: true }
                }
                _ => bail!(
                    "`passes` can be 2 with a plain or testlib interactor, and more only with a kattis one"
                ),
            };
        }
        Ok(judge)
    }
}
