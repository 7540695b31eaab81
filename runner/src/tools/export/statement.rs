//! The statement and its images. It is LaTeX in both formats, since BAPCtools reads nothing else.

use std::path::{Component, Path};

use super::destination::Draft;
use super::naming::Names;
use super::{Format, Shape, latex, metadata};
use crate::Result;
use crate::base::files;
use crate::model::Problem;

const FILE: &str = "statement.md";
const IMAGE_TYPES: [&str; 4] = ["png", "jpg", "jpeg", "pdf"];

pub fn write(problem: &Problem, shape: Shape, draft: &mut Draft) -> Result<()> {
    let folder = match shape.format {
        Format::Legacy => "problem_statement",
        Format::V2025 => "statement",
    };
    let parts = problem.statement.iter().map(|part| problem.folder.read(part));
    let markdown = parts.collect::<Result<String, _>>()?;
    if problem.statement.is_empty() {
        note!("{} has no {FILE}, so the statement is a title", problem.place);
    }
    let mut names = Names::default();
    let mut add_image = |source: &str| {
        let path = Path::new(source);
        let kind = files::extension(path).to_lowercase();
        let is_inside =
            path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if !(is_inside && IMAGE_TYPES.contains(&kind.as_str()) && problem.folder.contains(path)) {
            bail!(
                "{}/{FILE}: a package cannot show the image {source}\nUse a PNG, JPEG or PDF file \
                 in the problem's folder.",
                problem.folder
            );
        }
        let stem = names.take(&path.file_stem().unwrap_or_default().to_string_lossy());
        draft.add(format!("{folder}/{stem}.{kind}"), problem.folder.read_bytes(path)?)?;
        Ok(format!("{stem}.{kind}"))
    };
    // Without its scores, the package must not promise any.
    let left_out = (!shape.scored && problem.scoring.root().is_some()).then_some("Scoring");
    let body = latex::from_markdown(&markdown, left_out, &mut add_image)?;
    let title = metadata::title(problem);
    let heading = match latex::escape(&title) {
        name if name == title || shape.format == Format::V2025 => {
            format!("\\problemname{{{name}}}")
        }
        name => format!("\\problemname{{{name}}}\n%% plainproblemname: {title}"),
    };
    draft.add_text(format!("{folder}/problem.en.tex"), format!("{heading}\n\n{body}").trim_end())
}
