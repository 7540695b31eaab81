//! What other people's formats have in common; see `docs/packages.md`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::root::Root;
use super::{archive, icpc, polygon};
use crate::Result;
use crate::base::files;
use crate::model::{
    Amendments, Case, Folder, Group, Input, Judge, Jury, Limits, Passes, Problem, Terms, Test,
    TestScore, Tool,
};

/// A problem while its package is being read.
pub(super) struct Package {
    pub root: Root,
    pub jury: Jury<Tool>,
    pub cases: Vec<Case>,
    /// The root first, if there are any.
    pub groups: Vec<Group>,
    /// All the rest.
    pub problem: Problem,
}

/// Whether a folder or a file is meant as a package.
pub fn is_at(path: &Path) -> bool {
    archive::is_archive(path)
        || [icpc::FILE, polygon::FILE].iter().any(|file| path.join(file).exists())
}

/// Whether this is the file that describes the package in its folder.
pub fn is_description(path: &Path) -> bool {
    path.ends_with(icpc::FILE) || path.ends_with(polygon::FILE)
}

/// The package in a folder or an archive, as a problem.
pub fn open(path: &Path) -> Result<Problem> {
    let root = Root::open(path)?;
    let package = match [icpc::FILE, polygon::FILE].map(|file| root.folder.join(file).exists()) {
        [true, _] => icpc::read(root)?,
        [_, true] => polygon::read(root)?,
        _ => {
            let advice = "Name the archive of one problem; unpack that of a whole contest first.";
            bail!("{} holds no problem.yaml or problem.xml\n{advice}", path.display());
        }
    };
    package.into_problem()
}

impl Package {
    /// `interactor_args` are for every test.
    pub fn new(
        format: &str,
        root: Root,
        jury: Jury<Tool>,
        limits: Limits,
        interactor_args: Vec<String>,
    ) -> Self {
        let (folder, judge) =
            (Folder::Disk(root.folder.clone()), Judge::Programs(jury.clone().into()));
        let mut problem = Problem {
            format: format.into(),
            is_validated: true,
            place: root.given.display().to_string(),
            oracles: [("interactor".into(), "The package's own".into())].into(),
            terms: Terms { interactor_args, score: TestScore::AS_GIVEN, ..Terms::default() }.into(),
            secrets: vec![root.given.clone(), root.folder.clone()],
            ..Problem::new(&root.name, folder, limits, judge)
        };
        problem
            .secrets
            .extend(jury.interactors.values().chain(&jury.checker).map(|it| it.path.clone()));
        Self { root, jury, cases: Vec::new(), groups: Vec::new(), problem }
    }

    pub fn set_score(&mut self, case: usize, score: TestScore) {
        Arc::make_mut(&mut self.cases[case].test.terms).score = score;
    }

    pub fn into_problem(self) -> Result<Problem> {
        let Self { jury, cases, groups, mut problem, .. } = self;
        let checked = problem.limits.check().and_then(|()| problem.jury_limits.check());
        checked.map_err(|fault| format!("{}: {fault}", problem.place))?;
        match jury.protocol.passes {
            Passes::UpTo(0 | 1) => {}
            Passes::UpTo(most) => problem.format += &format!(", up to {most} passes"),
            Passes::Twice { .. } => problem.format += ", run twice",
        }
        problem.amendments.assumes_pypy = true;
        problem.submissions.iter_mut().flatten().for_each(|it| it.is_optional = true);
        Ok(Problem {
            judge: Judge::Programs(jury.into()),
            suite: Ok(cases),
            scoring: groups.into(),
            ..problem
        })
    }
}

pub(super) fn case(name: &str, input: Input, terms: Terms) -> Case {
    Case { name: name.into(), test: Test::new(input, &terms.into()), in_suite: true }
}

pub(super) fn tool(path: PathBuf) -> Tool {
    let has_scripts = path.join("build").is_file() || path.join("run").is_file();
    Tool { is_whole_folder: path.is_dir(), has_scripts, ..Tool::at(path) }
}

/// The files at a path, with the constants filled in.
pub(super) fn texts(path: &Path, amendments: &Amendments) -> Result<BTreeMap<PathBuf, String>> {
    let text = |(name, bytes): (PathBuf, _)| match String::from_utf8(bytes) {
        Ok(text) => Ok((name, amendments.substitute(&text))),
        Err(_) => Err(unsupported(path, format!("the binary file {}", name.display()))),
    };
    files::program_files(path)?.into_iter().map(text).collect()
}

/// The entries of a folder that may be missing.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(if folder.is_dir() { files::entries(folder)? } else { Vec::new() })
}

/// The error for something that we cannot judge rightly.
pub(super) fn unsupported(file: &Path, thing: impl std::fmt::Display) -> crate::Error {
    let advice = "docs/packages.md lists what is; use the format's own tools for this package.";
    format!("{}: {thing} is not supported\n{advice}", file.display()).into()
}
