//! A package's input validators.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::path::Path;

use crate::Result;
use crate::check::{Check, Findings};
use crate::files::{self, MAX_INPUT_MIB};
use crate::package::{Package, Ready, Validated, Workshop, judge_limits};
use crate::process::{Exit, Keeper};
use crate::report::Progress;

/// Validators in languages of their own, which need a tool that we do not have.
const FOREIGN: [&str; 2] = ["ctd", "viva"];

pub fn check(package: &Package, workshop: &Workshop, findings: &mut Findings) -> Result<()> {
    let validation = &package.validation;
    let mut built = Vec::new();
    for (index, validator) in validation.validators.iter().enumerate() {
        let name = package.root.shown(&validator.path).display().to_string();
        if FOREIGN.contains(&files::extension(&validator.path)) {
            findings.note(format!("{name} was not run: it is no program"));
            continue;
        }
        match workshop.tools(&[validator], &judge_limits()) {
            Ok(mut ready) => built.push((index, name, ready.remove(0))),
            Err(error) => _ = findings.fail(Check::Inputs, name, error),
        }
    }
    if built.is_empty() {
        findings.note("no validator has checked the inputs");
        return Ok(());
    }
    // An invalid input may be one that only a validator that was not run rejects.
    let has_all = built.len() == validation.validators.len();
    let inputs: Vec<_> =
        validation.inputs.iter().filter(|input| input.is_valid || has_all).collect();
    let progress = Progress::new("validating", inputs.len());
    let workspace = package.workspace()?;
    let objections = |inputs: &[&Validated]| {
        let mut keeper = Keeper::new(workshop.confinement)?;
        let objection = |input: &&Validated| {
            progress.advance();
            for (index, name, program) in &built {
                let folder = tempfile::tempdir_in(workspace)?;
                let own = Some(&validation.validators[*index].path).filter(|path| path.is_dir());
                own.into_iter()
                    .chain(&input.files)
                    .try_for_each(|given| files::copy_into(given, folder.path()))?;
                if let Some(complaint) =
                    run(program, &mut keeper, input, *index, folder.path(), validation.valid)?
                {
                    return Ok(Some(format!("{name} {complaint}")));
                }
            }
            Ok(None)
        };
        inputs.iter().map(objection).collect::<Result<Vec<_>>>()
    };
    let found = std::thread::scope(|scope| {
        let shares = inputs.chunks(inputs.len().div_ceil(workshop.jobs).max(1));
        let threads: Vec<_> = shares.map(|share| scope.spawn(|| objections(share))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().expect("it does not panic"))
            .collect::<Result<Vec<_>>>()
    })?;
    progress.clear();
    findings.tried(Check::Inputs, inputs.len());
    // A broken validator says the same of every input, which is one finding.
    let mut first_with = HashMap::new();
    for (input, objection) in inputs.iter().zip(found.concat()) {
        if objection.is_some() == input.is_valid {
            let message = objection.unwrap_or("no validator rejects it".into());
            let subject = *first_with.entry(message.clone()).or_insert(&input.name);
            findings.fail(Check::Inputs, subject, message);
        }
    }
    Ok(())
}

/// How the validator at `index` ended, unless that was with the code for a `valid` input.
fn run(
    program: &Ready,
    keeper: &mut Keeper,
    input: &Validated,
    index: usize,
    folder: &Path,
    valid: i32,
) -> Result<Option<String>> {
    // Line ends may be the very thing that is wrong with an input that is meant to be invalid.
    let read = if input.is_valid { files::read_data } else { files::read_bytes };
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(&read(&input.path, MAX_INPUT_MIB)?)?;
    stdin.rewind()?;
    let ending = program.run(keeper, &input.args[index], Some(folder), [Some(&stdin), None])?;
    let accepts = ending.exit == Exit::Code(valid) && ending.breach.is_none();
    Ok((!accepts).then(|| program.complaint(&ending)))
}
