//! A guess must read a clean file's twin alike, and must never hide a fault.

use gridcheck::{Checker, Status};
use proptest::prelude::*;

use crate::sandbox::{check, csv, findings, gzip, seeded};

#[derive(Clone, Debug)]
struct Dress {
    delimiter: &'static str,
    line_end: &'static str,
    encoding: u8,
    above: &'static str,
    has_header: bool,
    has_labels: bool,
    quotes_all: bool,
    has_trailing_delimiter: bool,
}

impl Dress {
    fn put_on(&self, grid: &[Vec<String>]) -> Vec<u8> {
        let mut rows = grid.to_vec();
        if self.has_header {
            rows.insert(0, (0..grid[0].len()).map(|column| format!("name{column}")).collect());
            for (at, row) in rows.iter_mut().enumerate().filter(|_| self.has_labels) {
                row.insert(0, if at == 0 { String::new() } else { at.to_string() });
            }
        }
        for row in &mut rows {
            for cell in row.iter_mut() {
                if self.delimiter == ";" && cell.parse::<f64>().is_ok() {
                    *cell = cell.replace('.', ",");
                }
                if self.quotes_all
                    || cell.contains([self.delimiter.chars().next().unwrap(), '"', '\n'])
                    || (self.delimiter == " " && cell.parse::<f64>().is_err())
                {
                    *cell = format!("\"{}\"", cell.replace('"', "\"\""));
                }
            }
            row.extend((self.has_trailing_delimiter && self.delimiter != " ").then(String::new));
        }
        let text =
            (self.above.to_owned() + &csv(&rows, self.delimiter)).replace('\n', self.line_end);
        match self.encoding {
            0 => format!("\u{feff}{text}").into(),
            1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            2 => gzip(text.as_bytes()),
            _ => text.into(),
        }
    }
}

fn dress() -> impl Strategy<Value = Dress> {
    let pick = |choices: &'static [&'static str]| prop::sample::select(choices);
    let parts = (
        pick(&[",", ", ", ";", "\t", "|", " "]),
        pick(&["\n", "\r\n", "\r"]),
        0..6u8,
        pick(&["", "", "\n", "# exported, as ever\n#\n", "Weekly report\n\n"]),
        any::<[bool; 4]>(),
    );
    parts.prop_map(
        |(
            delimiter,
            line_end,
            encoding,
            above,
            [has_header, has_labels, quotes_all, has_trailing_delimiter],
        )| Dress {
            delimiter,
            line_end,
            encoding,
            above,
            has_header,
            has_labels,
            quotes_all,
            has_trailing_delimiter,
        },
    )
}

fn stripes(
    cells: &'static [&'static str],
    widths: std::ops::Range<usize>,
) -> impl Strategy<Value = Vec<Vec<String>>> {
    (prop::sample::subsequence(cells, widths).prop_shuffle(), 1..6usize)
        .prop_map(|(row, height)| vec![row.iter().map(|&cell| cell.into()).collect(); height])
}

/// A title cannot be told from a table of one row, nor from a header if spaces part the cells.
fn has_doubtful_title(grid: &[Vec<String>], dress: &Dress) -> bool {
    dress.above.starts_with("Weekly") && (grid.len() == 1 || dress.delimiter == " ")
}

/// A valid grid, and the same with one cell changed so that it is not.
fn broken_grids() -> impl Strategy<Value = (Vec<Vec<String>>, Vec<Vec<String>>)> {
    let change = prop_oneof![prop::sample::select(CHANGES), prop::sample::select(CELLS)];
    let parts = (stripes(CELLS, 1..5), 0..6usize, 0..5usize, change);
    parts.prop_filter_map("the change is no fault", |(valid, row, column, change)| {
        let mut broken = valid.clone();
        broken[row % valid.len()][column % valid[0].len()] = change.into();
        // With one column, an emptied cell is a blank line, and one that starts with `# ` a comment.
        let is_ambiguous = valid[0].len() == 1 && ["", "# x"].contains(&change);
        // These are the very bytes of a valid table of two columns, with spaces and a header.
        let is_other_table = broken == [["red fox"], ["1 2"]];
        let is_fault = !gridcheck::satisfies_conditions(&broken);
        (is_fault && !is_ambiguous && !is_other_table).then_some((valid, broken))
    })
}

const NUMBERS: &[&str] = &["0", "1", "2", "-7", "2.5", "10.25", "300"];
const CELLS: &[&str] = &["0", "1", "2", "2.5", "oak", "élm", "red fox", "2024-01-31", "NA"];
const CHANGES: &[&str] = &[
    "",
    "x",
    "9",
    "0.5",
    "#N/A",
    "#x",
    "# x",
    "NaN",
    "Total",
    "a;b",
    "a,b",
    "a|b",
    "a\tb",
    "1 2",
    "\"",
    "a\nb",
    "2024-02-01",
];

proptest! {
    #![proptest_config(seeded(20_000))]

    #[test]
    fn a_valid_grid_passes_however_it_is_saved(grid in stripes(NUMBERS, 2..6), dress in dress()) {
        let result = check(dress.put_on(&grid));
        let is_right = (result.status(), result.rows(), result.columns()) == (Status::Pass, grid.len() as u64, grid[0].len() as u64);
        let is_flagged = has_doubtful_title(&grid, &dress) && !result.findings().is_empty();
        prop_assert!(is_right || is_flagged, "{:?}", result);
    }

    #[test]
    fn a_changed_cell_never_passes_without_a_finding((valid, broken) in broken_grids(), dress in dress()) {
        let bytes = dress.put_on(&broken);
        let (unchanged, result) = (check(dress.put_on(&valid)), check(&bytes));
        // A warning counts only if the change brought it about, and not the title or the dress.
        let is_new = |finding: &gridcheck::Finding| unchanged.findings().iter().all(|usual| usual.message() != finding.message());
        let is_flagged = has_doubtful_title(&valid, &dress) && !result.findings().is_empty();
        prop_assert!(result.status() == Status::Fail || is_flagged || result.findings().iter().any(is_new), "{:?}", String::from_utf8_lossy(&bytes));
    }
}

const TITLES: &[&str] = &[
    "",
    "Pupils by town\n\n",
    "Table 4. Pupils,,,\n,,,\nSee notes,,,\n",
    "TOA5,mast,CR300,1,os,Hourly\n",
    "Account,Everyday\nFrom,2024-01-01\n\n",
];
/// Each with the names that it gives.
const HEADERS: &[(&str, [&str; 4])] = &[
    ("town,a,b,c\n", ["town", "a", "b", "c"]),
    ("town,a,b,c\n,kg,m,s\n", ["town", "a", "b", "c"]),
    ("town,a,b,c\nUnits,kg,m,s\n,Avg,Avg,Max\n", ["town", "a", "b", "c"]),
    ("town,2021,2022,2023\n", ["town", "2021", "2022", "2023"]),
    ("town,Men,,All\n,old,young,ages\n", ["town", "Men old", "Men young", "All ages"]),
    ("town,Men,,\n,2021,2022,2023\n", ["town", "Men 2021", "Men 2022", "Men 2023"]),
];
const NOTES: &[&str] = &[
    "",
    "Source: county survey\n",
    ",,,\n1) Rounded to tens,,,\nAsk the office,,,\n",
    "\nPrinted for the council\nCounty hall, 2024\n",
    "1,Without the night school,,\n",
];
const BAD_CELLS: &[&str] = &[
    "",
    "x",
    "kg",
    "(kg)",
    "NA",
    "..",
    "2022",
    "Source: me",
    "1) See the note",
    "Not known to us yet.",
];

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn a_changed_cell_is_found_between_titles_units_and_notes(
        title in prop::sample::select(TITLES),
        (header, names) in prop::sample::select(HEADERS),
        notes in prop::sample::select(NOTES),
        (height, row, column) in (3..7usize, 0..7usize, 0..4usize),
        change in prop::sample::select(BAD_CELLS),
    ) {
        let mut rules = "[[check]]\ncolumn.town = { required = true, pattern = 'T[0-9]' }\n".to_owned();
        for name in &names[1..] {
            rules += &format!("column.'{name}' = {{ required = true, max = 999 }}\n");
        }
        let checker = Checker::new().rules(&rules.parse().unwrap());
        let cells = |row: usize| vec![format!("T{row}"), format!("{row}.5"), format!("2{row}"), "7".into()];
        let mut grid: Vec<Vec<String>> = (0..height).map(cells).collect();
        let dressed = |grid: &[Vec<String>]| format!("{title}{header}{}{notes}", csv(grid, ","));

        let text = dressed(&grid);
        let result = checker.check_reader("a.csv", text.as_bytes()).unwrap();
        prop_assert_eq!((result.status(), result.rows()), (Status::Pass, height as u64), "{}{:?}", text, result);

        grid[row % height][column] = change.into();
        let text = dressed(&grid);
        let result = checker.check_reader("a.csv", text.as_bytes()).unwrap();
        let place = format!(" {}:{}", title.lines().count() + header.lines().count() + row % height + 1, column + 1);
        let is_found = findings(&result).iter().any(|finding| finding.ends_with(&place));
        prop_assert!(result.status() == Status::Fail && is_found, "{}{:?}", text, result);
    }
}

#[test]
fn every_guess_shows_in_the_result() {
    let result =
        serde_json::to_value(check("Bericht\n\n;Größe;Höhe;\nA;1,5;2;\nB;1,5;2;\n")).unwrap();
    let expected = serde_json::json!({
        "delimiter": ";", "encoding": "utf-8", "header": true, "row_labels": true, "skipped_lines": 2, "decimal": ",", "dropped_columns": 1,
        "guessed": ["delimiter", "header", "row_labels", "skipped_lines", "decimal", "dropped_columns"],
    });
    assert_eq!(result["dialect"], expected);
}

#[test]
fn a_late_row_that_contradicts_a_guess_names_it() {
    let late = |start: &str, usual: &str, last: &str| {
        check(start.to_owned() + &usual.repeat(30_000) + last).findings()[0]
            .hint()
            .unwrap()
            .to_owned()
    };
    assert!(late("", "1,2,\n", "1,2,3\n").contains("dropped on a guess"));
    assert!(late("", "1;2\n", "1,2\n").contains("--delimiter"));
    assert!(late("", "1,5;2\n", "1.5;2\n").contains("decimal comma was guessed"));
}

#[test]
fn bad_bytes_are_never_repaired() {
    assert_eq!(findings(&check(b"\xc3\xa9,1\n\xc3\xa9,\xff\n")), ["encoding 2:2"]);
    assert_eq!(findings(&check(b"\xff\xfe1\0,\x002\0\n\0\x00\xd8,\x002\0")), ["encoding 2:1"]);
    assert_eq!(findings(&check(b"\xff\xfe\0\x001\0\0\0")), ["encoding 0:0"]);
}

#[test]
fn a_gzip_cut_anywhere_fails_by_name_and_padding_does_not() {
    let text: String = (0..30_000).map(|row| format!("{row},2\n")).collect();
    let packed = gzip(text.as_bytes());
    for len in [1, 2, 9, 30, packed.len() / 2, packed.len() - 8, packed.len() - 1] {
        let result = check(&packed[..len]);
        assert_eq!(findings(&result), ["not-csv 0:0"], "{len}");
        assert!(result.findings()[0].message().contains("gzip"));
    }
    let mut damaged = packed.clone();
    damaged[packed.len() - 6] ^= 1;
    assert!(check(damaged).findings()[0].message().contains("damaged gzip"));
    assert_eq!(check([gzip(b"1,2\n"), vec![0; 700]].concat()).status(), Status::Pass);
}
