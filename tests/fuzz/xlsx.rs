//! Any bytes as the rows of an `.xlsx` sheet, and after a NUL its shared strings: no panic, and the
//! same verdict when the cells are left to the XML parser.
#![no_main]

mod stretch;

use std::io::Write;

use gridcheck::{Checker, FileResult, Status};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

const BOOK: &[u8] = br#"<workbook><sheets><sheet name="s" r:id="a"/></sheets></workbook>"#;
const LINKS: &[u8] =
    br#"<Relationships><Relationship Id="a" Type="x/worksheet" Target="s.xml"/></Relationships>"#;

/// The status, the rows and the violations of each result.
fn outcome(rows: &[u8], strings: &[u8]) -> Vec<(Status, u64, u64)> {
    // A workbook is opened only by its path.
    let file = tempfile::Builder::new().suffix(".xlsx").prefix("book").tempfile().unwrap();
    let mut zip = ZipWriter::new(file.as_file());
    let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
    for (name, bytes) in [
        ("xl/workbook.xml", BOOK),
        ("xl/_rels/workbook.xml.rels", LINKS),
        ("xl/s.xml", &[b"<worksheet><sheetData>", rows, b"</sheetData></worksheet>"].concat()),
        ("xl/sharedStrings.xml", &[b"<sst>", strings, b"</sst>"].concat()),
    ] {
        zip.start_file(name, stored).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
    let mut results = Vec::new();
    let keep = |result: FileResult| {
        results.push((result.status(), result.rows(), result.violations()));
        Ok(())
    };
    Checker::new().jobs(1).no_config(true).check_paths([file.path()], keep).unwrap();
    results
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let data = stretch::stretch(data);
    let mut parts = data.splitn(2, |&byte| byte == 0);
    let (rows, strings) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let usual = outcome(rows, strings);
    // A space after a tag's name means nothing, and is not the usual spelling.
    if let Ok(rows) = str::from_utf8(rows)
        && !rows.contains("CDATA")
    {
        let unusual = rows.replace("<c ", "<c  ").replace("<row ", "<row  ");
        assert_eq!(usual, outcome(unusual.as_bytes(), strings));
    }
});
