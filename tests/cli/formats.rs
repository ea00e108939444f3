//! One table in every format gets the same findings from the same rules.

use std::fs::File;
use std::sync::Arc;

use gridcheck::Checker;
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::json;

use crate::sandbox::{Sandbox, seeded};

const NAMES: [&str; 6] = ["id", "n", "size.kg", "name", "ok", "day"];
const SCHEMA: &str = "message row {
    optional int64 id; optional int64 n; required group size { optional double kg; }
    optional binary name (STRING); optional boolean ok; optional int32 day (DATE);
}";
const TEXTS: [&str; 9] = ["oak", "Oak", "élm", "a,b", "6\" nail", "12", "NA", "a\\b", "#1"];
const RULES: [&str; 12] = [
    "column.id.unique = true",
    "column.n = { type = 'integer', min = 0, required = true }",
    "column.'size.kg' = { type = 'integer', max = 3 }",
    "column.name = { pattern = '[a-z]+', required = true }",
    "column.name.one-of = ['oak', 'élm', '12']",
    "column.name.type = 'number'",
    "column.ok = { type = 'boolean', required = true }",
    "column.day = { type = 'date', min = '1970-01-10' }",
    "column.day.unique = true",
    "missing = ['', 'NA', '-1']\ncolumn.n.required = true",
    "assert = 'n <= id'",
    "column.colour = {}",
];

#[derive(Clone, Debug)]
struct Row {
    id: i64,
    n: Option<i64>,
    kg: Option<f64>,
    name: Option<&'static str>,
    ok: Option<bool>,
    /// Days since 1970 began.
    day: Option<i32>,
}

impl Row {
    fn date(&self) -> Option<String> {
        self.day.map(|day| format!("1970-01-{:02}", day + 1))
    }
}

fn row() -> impl Strategy<Value = Row> {
    let kg = (-8..20).prop_map(|quarters| f64::from(quarters) / 4.0);
    let (n, name) = (weighted(0.8, -2..9i64), weighted(0.8, select(&TEXTS[..])));
    (0..30i64, n, weighted(0.8, kg), name, weighted(0.8, any::<bool>()), weighted(0.8, 0..28))
        .prop_map(|(id, n, kg, name, ok, day)| Row { id, n, kg, name, ok, day })
}

fn write_csv(rows: &[Row], file: File) {
    let mut out = csv::Writer::from_writer(file);
    out.write_record(NAMES).unwrap();
    for row in rows {
        let kg = row.kg.map(|kg| kg.to_string());
        out.serialize((row.id, row.n, kg, row.name, row.ok, row.date())).unwrap();
    }
}

fn write_xlsx(rows: &[Row], file: File) {
    let (mut book, as_date) = (Workbook::new(), Format::new().set_num_format("dd/mm/yyyy"));
    let sheet = book.add_worksheet().write_row(0, 0, NAMES).unwrap();
    for (at, row) in (1..).zip(rows) {
        sheet.write(at, 0, row.id).unwrap().write(at, 1, row.n).unwrap();
        sheet.write(at, 2, row.kg).unwrap().write(at, 3, row.name).unwrap();
        sheet.write(at, 4, row.ok).unwrap();
        if let Some(date) = row.date() {
            let date = ExcelDateTime::parse_from_str(&date).unwrap();
            sheet.write_with_format(at, 5, &date, &as_date).unwrap();
        }
    }
    book.save_to_writer(file).unwrap();
}

/// Each line starts with another key, and those after the first leave out their nulls.
fn json_lines(rows: &[Row]) -> String {
    let line = |(at, row): (usize, &Row)| {
        let mut members = vec![
            ("id", json!(row.id)),
            ("n", json!(row.n)),
            ("size", json!({"kg": row.kg})),
            ("name", json!(row.name)),
            ("ok", json!(row.ok)),
            ("day", json!(row.date())),
        ];
        members.rotate_left(at % NAMES.len());
        members.retain(|(_, value)| at == 0 || !value.is_null());
        let members = members.iter().map(|(key, value)| format!("\"{key}\": {value}"));
        format!("{{{}}}\n", Vec::from_iter(members).join(", "))
    };
    rows.iter().enumerate().map(line).collect()
}

fn write_parquet(rows: &[Row], file: File) {
    fn column<T: DataType>(
        group: &mut SerializedRowGroupWriter<File>,
        cells: impl Iterator<Item = Option<T::T>> + Clone,
    ) {
        let levels = Vec::from_iter(cells.clone().map(|cell| i16::from(cell.is_some())));
        let mut column = group.next_column().unwrap().unwrap();
        let values = Vec::from_iter(cells.flatten());
        column.typed::<T>().write_batch(&values, Some(&levels), None).unwrap();
        column.close().unwrap();
    }
    let schema = Arc::new(parse_message_type(SCHEMA).unwrap());
    let mut out = SerializedFileWriter::new(file, schema, Arc::default()).unwrap();
    for rows in rows.chunks(7) {
        let mut group = out.next_row_group().unwrap();
        column::<Int64Type>(&mut group, rows.iter().map(|row| Some(row.id)));
        column::<Int64Type>(&mut group, rows.iter().map(|row| row.n));
        column::<DoubleType>(&mut group, rows.iter().map(|row| row.kg));
        column::<ByteArrayType>(&mut group, rows.iter().map(|row| row.name.map(Into::into)));
        column::<BoolType>(&mut group, rows.iter().map(|row| row.ok));
        column::<Int32Type>(&mut group, rows.iter().map(|row| row.day));
        group.close().unwrap();
    }
    out.close().unwrap();
}

/// Each as its rule, its row among the data, and its column. Findings on the names are in row 0.
fn findings(sandbox: &Sandbox, name: &str, header_rows: u64) -> Vec<(String, u64, Option<u64>)> {
    let mut all = Vec::new();
    let checker = Checker::new().jobs(1).max_findings(0);
    let summary = checker.check_paths([sandbox.path(name)], |result| {
        all.extend(result.findings().iter().map(|finding| {
            let row = finding.place().row().map_or(0, |row| row - header_rows);
            (finding.rule().to_owned(), row, finding.place().column())
        }));
        Ok(())
    });
    assert_eq!(summary.unwrap().errors(), 0, "{name}");
    all
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_format_does_not_change_the_findings(
        rows in prop::collection::vec(row(), 1..25),
        rules in subsequence(&RULES[..], 1..6),
    ) {
        let checks = String::from_iter(rules.iter().map(|rule| format!("[[check]]\nheader = true\n{rule}\n")));
        let sandbox = Sandbox::with(&[("gridcheck.toml", &checks), ("a.jsonl", &json_lines(&rows))]);
        let create = |name| File::create(sandbox.path(name)).unwrap();
        write_csv(&rows, create("a.csv"));
        write_xlsx(&rows, create("a.xlsx"));
        write_parquet(&rows, create("a.parquet"));
        let expected = findings(&sandbox, "a.csv", 1);
        for (name, header_rows) in [("a.xlsx", 1), ("a.parquet", 0), ("a.jsonl", 0)] {
            prop_assert_eq!(&findings(&sandbox, name, header_rows), &expected, "{}", name);
        }
    }
}
