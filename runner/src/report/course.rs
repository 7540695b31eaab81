//! A class on several problems: one row for each student, and the feedback that each may be handed.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write as _;
use std::io;
use std::path::Path;
use std::rc::Rc;

use askama::Template;
use indexmap::IndexMap;

use super::gradebook::text;
use super::leaderboard::{PROVISIONAL, cell};
use super::points::Points;
use super::style::plain;
use super::{Heading, Place, Reporter, Standings, Table};
use crate::Result;
use crate::base::files;
use crate::base::students::student;
use crate::base::words::escape_lines;
use crate::model::{Record, Verdict, scoring};

/// How many of a student's public failures are told in full, for each problem.
const TOLD_FAILURES: usize = 3;
const MAX_NAME_BYTES: usize = 200;

#[derive(Default)]
pub struct Course {
    problems: Vec<String>,
    students: BTreeMap<String, Student>,
}

#[derive(Default)]
struct Student {
    /// By the problem's position. A problem with no scores gives 1 for passing every case.
    points: BTreeMap<usize, Points>,
    feedback: String,
}

/// Adds one problem's run to a course.
pub struct Marker {
    course: Rc<RefCell<Course>>,
    public: Vec<String>,
    sheets: HashMap<usize, Sheet>,
}

/// All that is kept of a solver's matches. Of a secret one, that is the verdict alone.
#[derive(Default)]
struct Sheet {
    verdicts: IndexMap<String, BTreeMap<Verdict, usize>>,
    failures: Vec<String>,
}

impl Marker {
    pub fn new(course: &Rc<RefCell<Course>>, heading: &Heading) -> Self {
        Self { course: course.clone(), public: heading.public.clone(), sheets: HashMap::new() }
    }
}

impl Reporter for Marker {
    fn record(
        &mut self,
        place: Place,
        Record { case, played, .. }: &Record,
        _: &dyn Fn() -> String,
    ) -> io::Result<()> {
        let (sheet, folder) = (
            self.sheets.entry(place.solver).or_default(),
            scoring::folders(case).next().unwrap_or_default(),
        );
        *sheet.verdicts.entry(folder.into()).or_default().entry(played.verdict).or_default() += 1;
        let is_public = scoring::folders(case)
            .last()
            .is_some_and(|top| self.public.iter().any(|group| group == top));
        match played.verdict {
            Verdict::Ce => {
                sheet.failures = vec![format!("It could not be built:\n{}\n", played.message)]
            }
            verdict
                if is_public
                    && verdict.is_solvers_failure()
                    && sheet.failures.len() < TOLD_FAILURES =>
            {
                let parts = [
                    ("The dialogue (< judge, > you):", played.transcript.0.join("\n")),
                    ("Your stderr:", played.stderr.trim_end().into()),
                ];
                let parts: String = parts
                    .iter()
                    .filter(|(_, text)| !text.is_empty())
                    .map(|(title, text)| format!("{title}\n{text}\n"))
                    .collect();
                sheet.failures.push(format!("{verdict} on {case}: {}\n{parts}", played.message));
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, standings: &Standings) -> Result<()> {
        let (Course { problems, students }, heading) =
            (&mut *self.course.borrow_mut(), &standings.results.heading);
        let mut owners = HashMap::<_, usize>::new();
        standings.rows.iter().for_each(|row| *owners.entry(student(row.name)).or_default() += 1);
        for row in &standings.rows {
            let name = if owners[student(row.name)] > 1 { row.name } else { student(row.name) };
            let student = students.entry(name.into()).or_default();
            let passed = row.not_played.is_none().then(|| f64::from(row.failures().is_empty()));
            let points = row.score.unwrap_or(Points {
                earned: passed,
                most: 1.0,
                is_provisional: !row.is_final(),
                is_mean: false,
            });
            student.points.insert(problems.len(), points);
            let (page, sheet) = (
                &mut student.feedback,
                self.sheets
                    .remove(&row.position)
                    .filter(|_| row.not_played.is_none())
                    .unwrap_or_default(),
            );
            writeln!(page, "{} ({}): {points}", heading.title, heading.problem)?;
            if row.not_played.is_some() {
                writeln!(page, "  No program of yours could be played. Ask your teacher.")?;
            }
            let mut others = BTreeMap::<Verdict, usize>::new();
            let spelt = |verdicts: &BTreeMap<Verdict, usize>| {
                Vec::from_iter(verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}")))
                    .join(", ")
            };
            for (folder, verdicts) in &sheet.verdicts {
                // The name of any other folder may tell of its inputs.
                match row.groups.iter().find(|(name, _)| name == folder) {
                    Some((_, points)) => {
                        writeln!(page, "  {folder}: {points}; {}", spelt(verdicts))?
                    }
                    None if self.public.contains(folder) => {
                        writeln!(page, "  {folder}: {}", spelt(verdicts))?
                    }
                    None => verdicts
                        .iter()
                        .for_each(|(&verdict, count)| *others.entry(verdict).or_default() += count),
                }
            }
            if !others.is_empty() {
                writeln!(page, "  other cases: {}", spelt(&others))?;
            }
            sheet.failures.iter().try_for_each(|failure| write!(page, "\n{failure}"))?;
            page.push('\n');
        }
        problems.push(heading.problem.clone());
        Ok(())
    }
}

#[derive(Template)]
#[template(path = "course.html", whitespace = "minimize")]
struct Page {
    style: &'static str,
    titles: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Student {
    fn total(&self) -> Points {
        let all = || self.points.values();
        let earned = Some(scoring::rounded(scoring::sum(all().filter_map(|points| points.earned))));
        Points {
            earned,
            most: f64::INFINITY,
            is_provisional: all().any(|points| points.is_provisional && points.earned.is_some()),
            is_mean: false,
        }
    }
}

impl Course {
    fn titles(&self) -> Vec<String> {
        ["student"]
            .into_iter()
            .chain(self.problems.iter().map(String::as_str))
            .chain(["total"])
            .map(plain)
            .collect()
    }

    /// Each student's points for each problem that they are in, and then their total.
    fn rows(&self) -> impl Iterator<Item = (&String, Vec<Option<Points>>)> {
        self.students.iter().map(|(name, student)| {
            let each =
                (0..self.problems.len()).map(|problem| student.points.get(&problem).copied());
            (name, each.chain([Some(student.total())]).collect())
        })
    }

    fn cells(&self) -> Vec<Vec<String>> {
        self.rows()
            .map(|(name, points)| {
                [plain(name)].into_iter().chain(points.into_iter().map(cell)).collect()
            })
            .collect()
    }

    pub fn write_table(&self, out: &mut impl io::Write) -> io::Result<()> {
        let titles = self
            .titles()
            .into_iter()
            .enumerate()
            .map(|(nth, title)| if nth == 0 { title } else { format!(">{title}") });
        let mut table = Table::new(titles);
        self.cells().into_iter().for_each(|row| table.row(row));
        table.fit("student", &[]);
        table.write(out)?;
        match self.students.values().any(|student| student.total().is_provisional) {
            true => writeln!(out, "\n{PROVISIONAL}"),
            false => Ok(()),
        }
    }

    pub fn write_json(&self, out: &mut impl io::Write) -> io::Result<()> {
        self.students.iter().try_for_each(|(name, student)| {
let scores: BTreeMap<_, _> = student.points.iter().map(|(&problem, points)| (&self.problems[problem], points.earned)).collect();
let total = student.total();
writeln!(out, "{}", serde_json::json!({ "type": "student", "student": name, "scores": scores, "total": total.earned, "final": !total.is_provisional }))
})
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut csv = csv::Writer::from_writer(Vec::new());
        csv.write_record(self.titles().iter().map(|title| text(title)).chain(["final".into()]))?;
        for (name, points) in self.rows() {
            let is_final =
                if points.iter().flatten().any(|it| it.is_provisional && it.earned.is_some()) {
                    "no"
                } else {
                    "yes"
                };
            let earned = points.iter().map(|points| {
                cell(points.and_then(|it| Some(scoring::shown(it.earned?, it.most, 4))))
            });
            csv.write_record([text(name)].into_iter().chain(earned).chain([is_final.into()]))?;
        }
        Ok(csv.into_inner()?)
    }

    pub fn page(&self) -> Result<String> {
        Ok(Page {
            style: include_str!("../../templates/page.css"),
            titles: self.titles(),
            rows: self.cells(),
        }
        .render()?)
    }

    pub fn write_feedback(&self, folder: &Path) -> Result<()> {
        let mut taken = HashSet::new();
        for (name, student) in &self.students {
            let stem: String = name
                .chars()
                .map(|it| if it.is_alphanumeric() || " #-".contains(it) { it } else { '_' })
                .collect();
            let stem = &stem[..(0..=MAX_NAME_BYTES.min(stem.len()))
                .rfind(|&end| stem.is_char_boundary(end))
                .unwrap_or(0)];
            // Some file systems take two cases of a name for one.
            let mut files = (1..).map(|nth| {
                if nth == 1 { format!("{stem}.txt") } else { format!("{stem} ({nth}).txt") }
            });
            let file = files
                .find(|file| taken.insert(file.to_lowercase()))
                .expect("there is no end of names");
            files::write(
                &folder.join(file),
                escape_lines(&format!("{name}\n\n{}", student.feedback)),
            )?;
        }
        Ok(())
    }
}
