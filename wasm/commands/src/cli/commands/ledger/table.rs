//! Tables of plain text, for a terminal.

/// A line for each row, with the columns lined up and two spaces between them.
pub fn aligned_lines(rows: &[Vec<String>]) -> Vec<String> {
    let widths = column_widths(rows);
    let mut lines = Vec::new();
    for row in rows {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            line += cell;
            line += &" ".repeat(width + 2 - cell.chars().count());
        }
        lines.push(format!("{}\n", line.trim_end()));
    }
    lines
}

fn column_widths(rows: &[Vec<String>]) -> Vec<usize> {
    let column_count = rows.iter().map(Vec::len).max().unwrap_or_default();
    let mut widths = vec![0; column_count];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    widths
}
