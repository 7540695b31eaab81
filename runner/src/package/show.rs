//! `runner show` for a package.

use std::io::Write;

use super::{Package, Timing, file_name};
use crate::catalog::Manifest;
use crate::record::escape_lines;
use crate::report::style::{BOLD, count, plain};
use crate::report::{Table, write_transcript};
use crate::worker::interactor::Passes;
use crate::{Result, files, scoring};

impl Package {
    pub fn show(&self, out: &mut impl Write, manifest: &Manifest) -> Result<()> {
        writeln!(out, "# {}", plain(&manifest.title))?;
        for part in &self.statement {
            if self.statement.len() > 1 {
                writeln!(out, "\n## {}", plain(file_name(&part.with_extension(""))))?;
            }
            let text = self.amendments.substitute(&self.root.read(part)?);
            writeln!(out, "\n{}", escape_lines(text.trim()))?;
        }
        for (heading, file) in &self.samples {
            let text = self.root.read(file)?;
            write!(out, "\n{BOLD}{}{BOLD:#}", plain(heading))?;
            if files::extension(file) == "interaction" {
                writeln!(out, " (< judge, > solver)")?;
                write_transcript(out, &text.lines().map(String::from).collect::<Vec<_>>(), "")?;
            } else {
                writeln!(out, "\n{}", escape_lines(&text))?;
            }
        }
        let passes = match self.judging.passes {
            Passes::UpTo(0 | 1) => String::new(),
            Passes::UpTo(most) => format!(", up to {most} passes"),
            Passes::Twice { .. } => ", run twice".into(),
        };
        let tests = count(self.tests.len(), "test");
        writeln!(out, "\n{BOLD}Package:{BOLD:#} {}, {tests}{passes}", plain(&self.format))?;
        let limits = &self.limits;
        let time = match self.timing {
            Timing::Given => format!("{} s", limits.time),
            Timing::Derived { factor, .. } => format!("{factor} times the jury's slowest run"),
        };
        writeln!(
            out,
            "{BOLD}Limits:{BOLD:#} {time}, {} MiB, {} MiB of output\n",
            limits.memory, limits.output
        )?;
        Ok(self.groups().write(out)?)
    }

    fn groups(&self) -> Table {
        let mut sizes = indexmap::IndexMap::<_, usize>::new();
        for (name, _) in &self.tests {
            let folders: Vec<_> = scoring::folders(name).collect();
            folders.into_iter().rev().for_each(|folder| *sizes.entry(folder).or_default() += 1);
        }
        let rows = sizes.into_iter().map(|(name, size)| {
            let group = self.scoring.iter().find(|group| group.name == name);
            let points = group.map(|group| match group.points.is_finite() {
                true => group.points.to_string(),
                false => "unbounded".into(),
            });
            let requires =
                group.and_then(|group| group.rule.as_ref()).map(|rule| rule.requires.join(", "));
            [
                name.into(),
                size.to_string(),
                points.unwrap_or_default(),
                requires.unwrap_or_default(),
            ]
        });
        Table::of(["--case", ">tests", ">points", "needs"], rows)
    }
}
