//! A folder with a `config.yaml` and `testdata/`, as Hydro and Frontier-CS keep a problem.
//!
//! The two share their keys but not their scoring. Frontier-CS takes the mean of the `Ratio:` in each
//! message, whatever the subtasks say. Hydro adds up its subtasks.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use super::own_jury::source_of;
use super::package::{Package, case, entries, filled_in, tool, unsupported};
use super::root::Root;
use super::yaml::{Yaml, text};
use crate::Result;
use crate::base::files::{self, file_name};
use crate::model::scoring::Total;
use crate::model::{
    Amendments, Convention, Group, Include, Input, Jury, Limits, Passes, Rule, Terms, TestScore,
    Tool,
};

pub const FILE: &str = "config.yaml";
pub const INNER_FILE: &str = "testdata/config.yaml";
const KEYS: &str = "type interactor interactor_type checker checker_type time memory time_limit memory_limit score \
    subtasks cases input_prefix output_prefix input_suffix output_suffix user_extra_files judge_extra_files detail \
    validator langs filename";

/// The tests of one subtask.
struct Subtask {
    keys: Yaml,
    tests: Vec<Listed>,
}

struct Listed {
    input: PathBuf,
    answer: Option<PathBuf>,
    keys: Yaml,
}

pub fn read(root: Root) -> Result<Package> {
    let file =
        root.folder.join(if root.folder.join(INNER_FILE).exists() { INNER_FILE } else { FILE });
    let config = Yaml::read(&root, &file, &Amendments::default())?;
    match config.keys.get("type").map(text).as_deref() {
        Some("interactive") => config.allow_only(KEYS)?,
        None | Some("default") => {
            return Err(config.fault(
                "this problem is not interactive\nIf it is meant to be, add `type: interactive`.",
            ));
        }
        Some(other) => return Err(unsupported(&config.file, format!("the type `{other}`"))),
    }
    let data = Some(root.folder.join("testdata"))
        .filter(|data| data.is_dir())
        .unwrap_or(root.folder.clone());
    let own_file = |name: &str| {
        let paths = [root.inside(&file.with_file_name(name))?, root.inside(&data.join(name))?];
        paths.iter().find(|path| path.is_file()).cloned().ok_or_else(|| root.missing(&paths[0]))
    };
    let name = config.keys.get("interactor").map(|given| text(given.get("file").unwrap_or(given)));
    let interactor = tool(own_file(name.as_deref().unwrap_or("interactor.cc"))?);
    let subtasks = subtasks(&root, &data, &config)?;
    let is_frontier = subtasks.iter().any(|it| it.keys.has("n_cases"))
        || source_of(&interactor)?.contains("Ratio: ");

    let mut amendments = Amendments::default();
    let extra = |key| {
        config.words(key)?.iter().flatten().map(|name| own_file(name)).collect::<Result<Vec<_>>>()
    };
    amendments.resources = extra("judge_extra_files")?;
    let mut files = BTreeMap::new();
    for path in extra("user_extra_files")? {
        files.extend(filled_in(&path, &amendments)?);
    }
    amendments.includes.extend((!files.is_empty()).then_some(Include { language: None, files }));

    let interactor = Tool {
        standard: is_frontier
            .then(|| "gnu++17".into())
            .filter(|_| files::extension(&interactor.path) != "c"),
        ..interactor
    };
    let jury = Jury::new(interactor, Convention::Testlib, Passes::UpTo(1));
    let (format, limits) =
        (if is_frontier { "Frontier-CS" } else { "Hydro" }, limits(&config, &subtasks)?);
    let mut package = Package::new(format, root, jury, limits, Vec::new());
    package.problem.amendments = amendments;
    let is_statement = |path: &PathBuf| {
        path.is_file()
            && (path.ends_with("statement.txt")
                || (file_name(path).starts_with("problem") && files::extension(path) == "md"))
    };
    package.problem.statement.extend(entries(&package.root.folder)?.into_iter().find(is_statement));
    let score = if is_frontier { TestScore::Ratio(100.0) } else { TestScore::Percent(100.0) };
    package.problem.terms = Terms { score, ..Terms::default() }.into();
    if is_frontier {
        let tests: Vec<_> = subtasks.into_iter().flat_map(|subtask| subtask.tests).collect();
        add_group(
            &mut package,
            Group::new("tests", 100.0, Rule { total: Total::Mean, ..Rule::default() }),
            tests.into_iter().map(|test| (test, score)),
        );
    } else {
        add_subtasks(&mut package, subtasks)?;
    }
    let points = package.groups.iter().map(|group| group.points).sum();
    package.groups.insert(0, Group::new("", points, Rule::default()));
    Ok(package)
}

fn subtasks(root: &Root, data: &Path, config: &Yaml) -> Result<Vec<Subtask>> {
    let mut described = config.maps("subtasks")?;
    if described.is_empty() && config.has("cases") {
        let mut only = Yaml { file: config.file.clone(), ..Yaml::default() };
        only.inherit(config, "cases");
        only.keys.insert("type".into(), "sum".into());
        described.push(only);
    }
    let listed = |input: String, answer: Option<String>, keys: Yaml| {
        let input = root.inside(&data.join(input))?;
        let answer = answer.map(|name| root.inside(&data.join(name))).transpose()?;
        // Frontier-CS tries this ending first.
        let answer = answer
            .into_iter()
            .flat_map(|path| [path.with_extension("ans"), path])
            .find(|path| path.is_file());
        if input.is_file() { Ok(Listed { input, answer, keys }) } else { Err(root.missing(&input)) }
    };
    let affix = |key, usual: &str| config.keys.get(key).map_or(usual.into(), text);
    let (mut subtasks, mut numbers) = (Vec::new(), 1_u64..);
    for keys in described {
        let mut tests = Vec::new();
        for number in numbers.by_ref().take(keys.get("n_cases")?.unwrap_or(0)) {
            let input =
                format!("{}{number}{}", affix("input_prefix", ""), affix("input_suffix", ".in"));
            let answer =
                format!("{}{number}{}", affix("output_prefix", ""), affix("output_suffix", ".ans"));
            tests.push(listed(input, Some(answer), Yaml::default())?);
        }
        for own in keys.maps("cases")? {
            let input = own
                .keys
                .get("input")
                .map(text)
                .ok_or_else(|| own.fault("a case has no `input`\nName its file."))?;
            tests.push(listed(input, own.keys.get("output").map(text), own)?);
        }
        subtasks.push(Subtask { keys, tests });
    }
    if subtasks.iter().all(|subtask| subtask.tests.is_empty()) {
        add_by_file_name(&mut subtasks, data, config)?;
    }
    subtasks.retain(|subtask| !subtask.tests.is_empty());
    if subtasks.is_empty() {
        bail!("{} has no tests\nCheck that the package is complete.", root.shown(data).display());
    }
    Ok(subtasks)
}

/// Hydro takes `a3.in` as a test of subtask 1, and `a2-3.in` or `a2_3.in` as one of subtask 2.
fn add_by_file_name(subtasks: &mut Vec<Subtask>, data: &Path, config: &Yaml) -> Result<()> {
    fn last_number(text: &str) -> Option<(&str, u64)> {
        let start = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
        Some((start, text[start.len()..].parse().ok()?))
    }
    let inputs =
        entries(data)?.into_iter().filter(|path| path.is_file() && files::extension(path) == "in");
    let mut found = Vec::from_iter(inputs.filter_map(|input| {
        let stem = file_name(&input.with_extension(""));
        let (start, number) = last_number(&stem)?;
        Some((
            start.strip_suffix(['-', '_']).and_then(last_number).map(|(_, id)| id),
            number,
            input,
        ))
    }));
    found.sort();
    for (id, _, input) in found {
        let is_its = |subtask: &Subtask| {
            subtask.keys.keys.get("id").is_some_and(|known| *known == id.unwrap_or(1))
        };
        let position = subtasks.iter().position(is_its).unwrap_or_else(|| {
            let keys = [
                ("id".into(), id.unwrap_or(1).into()),
                ("type".into(), id.map_or("sum", |_| "min").into()),
            ];
            subtasks.push(Subtask {
                keys: Yaml { file: config.file.clone(), keys: keys.into_iter().collect() },
                tests: Vec::new(),
            });
            subtasks.len() - 1
        });
        let answer = ["out", "ans"]
            .map(|ending| input.with_extension(ending))
            .into_iter()
            .find(|path| path.is_file());
        subtasks[position].tests.push(Listed { input, answer, keys: Yaml::default() });
    }
    Ok(())
}

/// Each test may have its own, and all must be the same.
fn limits(config: &Yaml, subtasks: &[Subtask]) -> Result<Limits> {
    let common = |keys: [&str; 2], usual: f64, units: &[(&str, f64)]| -> Result<f64> {
        let mut amounts = Vec::new();
        for (subtask, test) in subtasks
            .iter()
            .flat_map(|subtask| subtask.tests.iter().map(move |test| (subtask, test)))
        {
            let given = [&test.keys, &subtask.keys, config]
                .into_iter()
                .find_map(|map| keys.iter().find_map(|key| map.keys.get(*key)));
            let Some(given) = given.map(|value| text(value).to_lowercase()) else {
                amounts.push(usual);
                continue;
            };
            let amount = units.iter().find_map(|(unit, size)| {
                Some(given.strip_suffix(unit)?.trim().parse::<f64>().ok()? * size)
            });
            amounts.push(amount.ok_or_else(|| {
                config.fault(format!(
                    "`{given}` is no amount of {}\nWrite one such as {usual}{}.",
                    keys[1], units[0].0
                ))
            })?);
        }
        amounts.dedup();
        match amounts[..] {
            [only] => Ok(only),
            _ => Err(unsupported(
                &config.file,
                format!("a limit on {} that differs between tests", keys[1]),
            )),
        }
    };
    let time = common(["time_limit", "time"], 1.0, &[("s", 1.0), ("ms", 1e-3), ("", 1e-3)])?;
    let memory_units = [
        ("m", 1.0),
        ("mb", 1.0),
        ("", 1.0),
        ("g", 1024.0),
        ("gb", 1024.0),
        ("k", 1.0 / 1024.0),
        ("kb", 1.0 / 1024.0),
    ];
    Ok(Limits::uncounted(
        time,
        common(["memory_limit", "memory"], 256.0, &memory_units)?.ceil() as u64,
    ))
}

fn add_subtasks(package: &mut Package, subtasks: Vec<Subtask>) -> Result<()> {
    let shares = share_out(100.0, subtasks.iter().map(|subtask| &subtask.keys))?;
    let mut names = HashSet::new();
    for (position, (Subtask { keys, tests }, points)) in (1..).zip(subtasks.into_iter().zip(shares))
    {
        let name = format!("subtask{}", keys.get::<u64>("id")?.unwrap_or(position));
        if !names.insert(name.clone()) {
            return Err(keys.fault("two subtasks have the same `id`\nGive each its own."));
        }
        let totals = [("min", Total::Min), ("sum", Total::Sum), ("max", Total::Max)];
        let total = keys.choice("type", &totals)?.unwrap_or(Total::Min);
        let worths = match total {
            Total::Sum => share_out(points, tests.iter().map(|test| &test.keys))?,
            _ => tests
                .iter()
                .map(|test| Ok(test.keys.number("score")?.unwrap_or(points)))
                .collect::<Result<_>>()?,
        };
        let requires =
            keys.words("if")?.iter().flatten().map(|id| format!("subtask{id}")).collect();
        let group =
            Group::new(&name, total.of(&worths), Rule { total, requires, ..Rule::default() });
        add_group(
            package,
            group,
            tests.into_iter().zip(worths.into_iter().map(TestScore::Percent)),
        );
    }
    Ok(())
}

/// The `score` of each. Those with none share what is left in whole points, the last ones getting more.
fn share_out<'a>(whole: f64, parts: impl Iterator<Item = &'a Yaml>) -> Result<Vec<f64>> {
    let given = parts
        .map(|part| Ok(part.number("score")?.filter(|&score| score > 0.0)))
        .collect::<Result<Vec<_>>>()?;
    let mut left = (whole - given.iter().flatten().sum::<f64>()).max(0.0);
    let mut takers = given.iter().filter(|score| score.is_none()).count() as f64;
    let mut next = || {
        let share = (left / takers).floor();
        (left, takers) = (left - share, takers - 1.0);
        share
    };
    Ok(given.into_iter().map(|score| score.unwrap_or_else(&mut next)).collect())
}

fn add_group(
    package: &mut Package,
    group: Group,
    tests: impl Iterator<Item = (Listed, TestScore)>,
) {
    let mut names = HashSet::new();
    for (Listed { input, answer, .. }, score) in tests {
        let mut name = format!("{}/{}", group.name, file_name(&input.with_extension("")));
        while !names.insert(name.clone()) {
            name = format!("{name}-{}", names.len() + 1);
        }
        package.cases.push(case(
            &name,
            Input::File(input),
            Terms { answer, score, ..Terms::default() },
        ));
    }
    package.groups.push(group);
}
