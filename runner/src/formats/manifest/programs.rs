//! The programs that a manifest names.

use std::path::Path;

use indexmap::IndexMap;

use super::Manifest;
use super::keys::Programs;
use crate::Result;
use crate::formats::{command, lone};
use crate::model::{
    Convention, Generator, Judge, Jury, Limits, Passes, Protocol, Terms, TestScore, Tool,
    Validation,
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
            None => Judge::Programs(self.jury(folder)?.into()),
        };
        Ok((judge, generators, validation))
    }

    fn jury(&self, folder: &Path) -> Result<Jury<Tool>> {
        let Programs { convention, checker, passes, .. } = &self.programs;
        let commands =
            self.oracles.iter().filter_map(|(name, part)| Some((name, part.program.as_ref()?)));
        let interactors =
            commands.map(|(name, text)| Ok((name.clone(), command::interactor(text, folder)?)));
        let interactors: IndexMap<_, _> = interactors.collect::<Result<_>>()?;
        let (first, source) = (&interactors[0], lone::source_of(&interactors[0])?);
        let convention = convention.map_or_else(|| lone::convention_of(first, &source, &[]), Ok);
        let convention = convention.map_err(|error| {
            error.to_string().replace("--convention", "`convention` in [programs]:")
        })?;
        let passes = match (convention, passes.unwrap_or(1)) {
            (Convention::Kattis, most) | (_, most @ 1) => Passes::UpTo(most),
            (Convention::Testlib, 2) => Passes::Twice { interactive: true },
            _ => bail!("`passes` needs the kattis convention, or testlib's with 2"),
        };
        if checker.is_some() && convention != Convention::Testlib {
            bail!("only a testlib interactor has a checker\nLeave `checker` out.");
        }
        let protocol = Protocol {
            convention,
            passes,
            counts_queries: true,
            is_interactive: true,

            rejects_by_traceback: lone::rejects_by_traceback(first, &source),
        };
        let checker = checker.as_ref().map(|text| command::parse(text, folder)).transpose()?;
        Ok(Jury { interactors, checker, protocol })
    }
}
