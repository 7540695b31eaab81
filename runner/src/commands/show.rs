use std::io::{BufWriter, Write};
use std::path::PathBuf;

use indexmap::IndexMap;

use crate::catalog::{self, Manifest, Problem};
use crate::record::escape_lines;
use crate::report::style::{BOLD, plain};
use crate::report::{Table, write_transcript};
use crate::{Result, Status, plan};

const STATEMENT: &str = "statement.md";

/// Show a problem's statement, samples, limits, strategies, oracles and generators
///
/// It reads only the problem's folder: nothing is built or loaded.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  runner show lcs")]
pub struct Args {
    /// A problem's id, or the path of its folder or package
    problem: String,
}

pub fn run(args: &Args, places: &[PathBuf]) -> Result<Status> {
    let problem = catalog::find(&args.problem, places)?;
    let mut out = BufWriter::new(anstream::stdout());
    if let Some(package) = &problem.package {
        package.show(&mut out, &problem.manifest)?;
        out.flush()?;
        return Ok(Status::Accepted);
    }
    match problem.folder.contains(STATEMENT.as_ref()) {
        true => {
            writeln!(out, "{}", escape_lines(problem.folder.read(STATEMENT.as_ref())?.trim_end()))?
        }
        false => writeln!(out, "# {}", plain(&problem.manifest.title))?,
    }
    write_samples(&mut out, &problem)?;
    let limits = &problem.manifest.limits;
    writeln!(out, "\n{BOLD}Limits:{BOLD:#} {}, {} MiB of output", plain(limits), limits.output)?;
    for table in tables(&problem.manifest)? {
        writeln!(out)?;
        table.write(&mut out)?;
    }
    out.flush()?;
    Ok(Status::Accepted)
}

fn write_samples(out: &mut impl Write, problem: &Problem) -> Result<()> {
    for sample in plan::samples(problem)? {
        writeln!(out, "\n{BOLD}Input file {}{BOLD:#}", plain(sample.display()))?;
        writeln!(out, "{}", escape_lines(&problem.folder.read(&sample)?))?;
        let dialogue = sample.with_extension("interaction");
        if problem.folder.contains(&dialogue) {
            writeln!(out, "\n{BOLD}A dialogue on it{BOLD:#} (< judge, > solver)")?;
            write_transcript(
                out,
                &problem.folder.read(&dialogue)?.lines().map(String::from).collect::<Vec<_>>(),
                "",
            )?;
        }
    }
    Ok(())
}

fn tables(manifest: &Manifest) -> Result<Vec<Table>> {
    let described = |title, entries: &IndexMap<String, String>| {
        Table::of([title, ""], entries.iter().map(|(name, about)| [name.clone(), about.clone()]))
    };
    let generators = manifest.generators.iter().map(|(name, generator)| {
        let params: Vec<_> = manifest.params_of(name)?.into_keys().collect();
        Ok([name.clone(), params.join(" "), generator.about().into()])
    });
    let params = manifest.params.iter().map(|(name, param)| {
        [
            name.clone(),
            format!("{}..{}", param.min, param.max),
            param.default_value().to_string(),
            param.about.clone(),
        ]
    });
    let groups = manifest
        .groups
        .iter()
        .map(|group| [group.name.clone(), group.points.to_string(), group.about.clone()]);
    let tables = [
        described("--strategy", &manifest.strategies),
        described("--oracle", &manifest.oracles),
        Table::of(["--generator", "takes", ""], generators.collect::<Result<Vec<_>>>()?),
        Table::of(["--param", "range", ">default", ""], params),
        Table::of(["--case", ">points", ""], groups),
    ];
    Ok(tables.into_iter().filter(|table| !table.is_empty()).collect())
}
