//! Aligned columns for a terminal.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::style::{BOLD, plain};

/// Cells are escaped, and a column that is empty below its title is left out.
pub struct Table {
    right_aligned: Vec<bool>,
    rows: Vec<Vec<(String, Style)>>,
}

impl Table {
    /// A title that starts with `>` is of a column that is aligned right.
    pub fn new(titles: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let column =
            |title: &str| (title.starts_with('>'), (plain(title.trim_start_matches('>')), BOLD));
        let (right_aligned, titles) =
            titles.into_iter().map(|title| column(title.as_ref())).unzip();
        Self { right_aligned, rows: vec![titles] }
    }

    pub fn of<const N: usize>(
        titles: [&str; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        let mut table = Self::new(titles);
        rows.into_iter().for_each(|row| table.row(row));
        table
    }

    pub fn is_empty(&self) -> bool {
        self.rows.len() == 1
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = impl ToString>) {
        self.rows
            .push(cells.into_iter().map(|cell| (plain(cell.to_string()), Style::new())).collect());
    }

    /// Styles a cell of the last row.
    pub fn style(&mut self, column: usize, style: Style) {
        if let Some(cell) = self.rows.last_mut().and_then(|row| row.get_mut(column)) {
            cell.1 = style;
        }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let widest = |rows: &[Vec<(String, Style)>], column: usize| {
            rows.iter()
                .filter_map(|row| row.get(column))
                .map(|cell| cell.0.width())
                .max()
                .unwrap_or(0)
        };
        let used =
            (0..self.right_aligned.len()).filter(|&column| widest(&self.rows[1..], column) > 0);
        let columns: Vec<_> = used.map(|column| (column, widest(&self.rows, column))).collect();
        for row in &self.rows {
            let mut line = String::new();
            for &(column, width) in &columns {
                let (text, style) = row.get(column).cloned().unwrap_or_default();
                let padding = " ".repeat(width - text.width());
                line += &match self.right_aligned[column] {
                    true => format!("{padding}{style}{text}{style:#}  "),
                    false => format!("{style}{text}{style:#}{padding}  "),
                };
            }
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}
