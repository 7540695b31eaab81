//! The statement and its images. It is LaTeX in both formats, since BAPCtools reads nothing else.

use std::path::{Component, Path};

use super::destination::Draft;
use super::naming::Names;
use super::{Format, Shape, latex, metadata};
use crate::catalog::Problem;
use crate::report::style;
use crate::{Result, files};

const FILE: &str = "statement.md";
const IMAGE_TYPES: [&str; 4] = ["png", "jpg", "jpeg", "pdf"];

pub fn write(problem: &Problem, shape: Shape, draft: &mut Draft) -> Result<()> {
    let folder = match shape.format {
        Format::Legacy => "problem_statement",
        Format::V2025 => "statement",
    };
    let markdown = if problem.folder.contains(FILE.as_ref()) {
        problem.folder.read(FILE.as_ref())?
    } else {
        style::note(format_args!("{} has no {FILE}, so the statement is a title", problem.folder));
        String::new()
    };
    let mut names = Names::default();
    let mut add_image = |source: &str| {
        let path = Path::new(source);
        let kind = files::extension(path).to_lowercase();
        let is_inside =
            path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if !(is_inside && IMAGE_TYPES.contains(&kind.as_str()) && problem.folder.contains(path)) {
            return Err(format!(
                "{}/{FILE}: a package cannot show the image {source}\nUse a PNG, JPEG or PDF file \
                 in the problem's folder.",
                problem.folder
            )
            .into());
        }
        let stem = names.take(&path.file_stem().unwrap_or_default().to_string_lossy());
        draft.add(format!("{folder}/{stem}.{kind}"), problem.folder.read_bytes(path)?)?;
        Ok(format!("{stem}.{kind}"))
    };
    // Without its scores, the package must not promise any.
    let left_out = (!shape.scored && !problem.manifest.scoring().is_empty()).then_some("Scoring");
    let body = latex::from_markdown(&markdown, left_out, &mut add_image)?;
    let title = metadata::title(&problem.manifest);
    let heading = match latex::escape(&title) {
        name if name == title || shape.format == Format::V2025 => {
            format!("\\problemname{{{name}}}")
        }
        name => format!("\\problemname{{{name}}}\n%% plainproblemname: {title}"),
    };
    draft.add_text(format!("{folder}/problem.en.tex"), format!("{heading}\n\n{body}").trim_end())
}
