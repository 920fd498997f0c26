//! Columns as kubectl prints them.

use capwasm_contract::printable;

/// A column that is empty in every row is left out. The text may come from objects, so none of it may steer the terminal.
pub fn table<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows = Vec::from_iter(rows.into_iter().map(|row| row.map(|cell| printable(&cell))));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().filter(|width| *width > 0);
    let widths: [_; N] = std::array::from_fn(|column| width(column).map(|width| width.max(headings[column].len())));
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).filter_map(|(cell, width)| Some(format!("{cell:0$}   ", width?)));
        String::from_iter(cells).trim_end().to_owned() + "\n"
    };
    if rows.is_empty() { String::new() } else { [headings.map(str::to_owned)].iter().chain(&rows).map(line).collect() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn columns_line_up_and_an_empty_one_is_left_out() {
        let rows = [["é", "", "x"], ["longer", "", "y"]].map(|row| row.map(str::to_owned));
        assert_eq!(super::table(["A", "B", "C"], rows), "A        C\né        x\nlonger   y\n");
    }
}
