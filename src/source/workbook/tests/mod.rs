mod binary;
mod xml;

use std::io::{Cursor, ErrorKind, Write};

use proptest::prelude::*;
use rust_xlsxwriter::{Chart, ChartType, Format, Formula, Workbook};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::bounds::MIB;
use super::dates::{ShownAs, write_iso, write_serial};
use super::numbers::{is_written_plainly, write_number};
use super::*;
use crate::cancel::Cancel;
use crate::source::{CellKind, Refusal, TypedCell};
use crate::testing::seeded;

const XLS: &[u8] = include_bytes!("../../../../fixtures/workbooks/values.xls");
const ODS: &[u8] = include_bytes!("../../../../fixtures/workbooks/values.ods");

fn limits(max_memory: usize) -> ContainerLimits {
    ContainerLimits { max_memory, cancel: Cancel::new() }
}

/// The file has no extension, so every test also shows that the bytes tell the format.
fn saved(bytes: &[u8]) -> super::Workbook {
    super::Workbook::new(StoredFile::copy_of(bytes, &Cancel::new()).unwrap())
}

/// Each sheet's name, whether it is hidden, and whether it is empty.
fn listed(book: &[u8]) -> String {
    let entries = saved(book).sheets(&limits(2048 * MIB)).unwrap();
    let line =
        |entry: &SheetEntry| format!("{} {} {}", entry.name, entry.is_hidden, entry.is_empty);
    entries.iter().map(line).collect::<Vec<_>>().join(", ")
}

fn open_first(book: &[u8], max_memory: usize) -> io::Result<Option<Cells>> {
    let (book, limits) = (saved(book), limits(max_memory));
    book.sheets(&limits)?.first().map(|first| book.open_sheet(&first.name, &limits)).transpose()
}

/// A line for each row, from column A, with a comma between what `show` makes of its cells.
fn lines(sheet: Cells, show: fn(TypedCell) -> String) -> io::Result<String> {
    let mut text = String::new();
    for rows in sheet.blocks {
        let rows = rows?;
        for row in (0..rows.len()).map(|row| rows.row(row)) {
            if row.len() > 0 {
                let mut cells = Vec::from_iter(row.map(show));
                cells.resize(sheet.width, String::new());
                text +=
                    &(",".repeat(sheet.sheet.as_ref().unwrap().margin as usize) + &cells.join(","));
            }
            text.push('\n');
        }
    }
    Ok(text)
}

fn text_of(cell: TypedCell) -> String {
    if cell.kind == CellKind::UnsavedFormula { "unsaved" } else { cell.text }.into()
}

fn first_sheet(book: &[u8], max_memory: usize) -> io::Result<String> {
    open_first(book, max_memory)?.map_or(Ok(String::new()), |sheet| lines(sheet, text_of))
}

/// The kind of each cell in the first sheet, and its formatting.
fn kinds(book: &[u8]) -> String {
    let show = |cell: TypedCell| match cell.formatting {
        Some(formatting) => format!("{:?} {formatting:?}", cell.kind),
        None => format!("{:?}", cell.kind),
    };
    let read = |max_memory| lines(open_first(book, max_memory).unwrap().unwrap(), show).unwrap();
    assert_eq!(read(2048 * MIB), read(0));
    read(0)
}

/// The first sheet, which must be the same whether its rows are held or read twice.
fn csv(book: &[u8]) -> String {
    let held = first_sheet(book, 2048 * MIB).unwrap();
    assert_eq!(held, first_sheet(book, 0).unwrap());
    held
}

#[derive(PartialEq)]
enum Fault {
    Damaged,
    TooLarge,
}

fn fault(error: &io::Error) -> Option<Fault> {
    Refusal::within(error).map(|refusal| {
        if let Refusal::TooLarge(_) = refusal { Fault::TooLarge } else { Fault::Damaged }
    })
}

#[track_caller]
fn assert_fails(book: &[u8], kind: Fault, words: &str) {
    let error = first_sheet(book, 128 * MIB).unwrap_err();
    assert!(fault(&error) == Some(kind) && error.to_string().contains(words), "{error:?}");
}

fn zipped(parts: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        zip.start_file(*name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn links(target: &str) -> String {
    format!(
        r#"<Relationships><Relationship Id="a" Type="x/worksheet" Target="{target}"/></Relationships>"#
    )
}

fn xlsx_of(sheet: &str, strings: &str) -> Vec<u8> {
    let book = r#"<workbook><workbookPr date1904="1"/>
        <sheets><sheet name="s" r:id="a"/></sheets></workbook>"#;
    let styles = r#"<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    zipped(&[
        ("xl/workbook.xml", book.as_bytes()),
        ("xl/_rels/workbook.xml.rels", links("../xl/Sheet.xml").as_bytes()),
        ("xl/sheet.xml", sheet.as_bytes()),
        ("xl/styles.xml", styles.as_bytes()),
        ("xl/sharedStrings.xml", format!("<sst>{strings}</sst>").as_bytes()),
    ])
}

fn worksheet(rows: &str) -> String {
    format!(r#"<worksheet><dimension ref="A1"/><sheetData>{rows}</sheetData></worksheet>"#)
}

fn xlsx(rows: &str) -> Vec<u8> {
    let rich = "<si><r><t>a &amp;</t></r><r><t> b_x0021_</t></r><rPh><t>no</t></rPh></si>";
    xlsx_of(&worksheet(rows), &format!("<si><t>zero</t></si><si/>{rich}"))
}

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        r#"<document-content><body><spreadsheet><table name="s">{rows}</table></spreadsheet></body>
        </document-content>"#
    );
    zipped(&[("content.xml", content.as_bytes())])
}

fn compound(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_stream(name).unwrap().write_all(bytes).unwrap();
    file.into_inner().into_inner()
}

fn xls_record(kind: u16, body: &[u8]) -> Vec<u8> {
    [&kind.to_le_bytes(), &(body.len() as u16).to_le_bytes(), body].concat()
}

/// A workbook of one sheet, whose `cells` must bring the record that ends it.
fn xls(globals: &[u8], cells: &[u8]) -> Vec<u8> {
    xls_of_version(6, globals, cells)
}

/// Excel 5 and 95 have version 5.
fn xls_of_version(version: u8, globals: &[u8], cells: &[u8]) -> Vec<u8> {
    let begin = xls_record(0x0809, &[0, version, 5, 0, 0, 0, 0, 0]);
    let name = if version == 6 { [1, 0, b's'] } else { [2, b's', b's'] };
    let start = (begin.len() + globals.len() + 13 + 4) as u32;
    let sheet = xls_record(0x85, &[&start.to_le_bytes()[..], &[0, 0], &name].concat());
    compound("Workbook", &[&begin, globals, &sheet, &xls_record(0x0A, &[]), &begin, cells].concat())
}

fn xlsb_record(kind: u16, body: &[u8]) -> Vec<u8> {
    let kind =
        if kind < 0x80 { vec![kind as u8] } else { vec![kind as u8 | 0x80, (kind >> 7) as u8] };
    [&kind, &[body.len() as u8][..], body].concat()
}

fn xlsb(cells: &[u8], strings: &[u8]) -> Vec<u8> {
    xlsb_of(&[], &[], cells, strings)
}

fn xlsb_of(globals: &[u8], styles: &[u8], cells: &[u8], strings: &[u8]) -> Vec<u8> {
    let sheet = [&[0; 8][..], &[1, 0, 0, 0, b'a', 0, 1, 0, 0, 0, b's', 0]].concat();
    let book =
        [xlsb_record(0x9C, &sheet), xlsb_record(0x90, &[]), globals.into(), xlsb_record(0x84, &[])];
    let start = [xlsb_record(0x94, &[0; 16]), xlsb_record(0x91, &[])].concat();
    zipped(&[
        ("xl/workbook.bin", &book.concat()),
        ("xl/_rels/workbook.bin.rels", links("worksheets/s.bin").as_bytes()),
        ("xl/worksheets/s.bin", &[&start, cells].concat()),
        ("xl/sharedStrings.bin", strings),
        ("xl/styles.bin", styles),
    ])
}

#[test]
fn fractions_have_fifteen_digits_and_whole_numbers_all() {
    for (number, expected) in [
        (0.1 + 0.2, "0.3"),
        (-0.0, "0"),
        (-12.5, "-12.5"),
        (0.000_001_5, "0.0000015"),
        (0.999_999_999_999_999_9, "1"),
        (1_234_567_890_123_456.0, "1234567890123456"),
        (1.234_567_890_123_45e18, "1234567890123450000"),
        (1e21, "1e21"),
        (1.5e-11, "1.5e-11"),
        (f64::MAX, "1.7976931348623157e308"),
        (f64::NAN, "#NUM!"),
    ] {
        let mut text = String::new();
        write_number(number, &mut text);
        assert_eq!(text, expected);
    }
}

#[test]
fn format_codes_tell_dates_from_numbers() {
    for (shown, codes) in [
        (ShownAs::Number, &["General", "0.00E+00", "[Red]0.0", r#"0 "days""#, r"0\h", "0.0 m"][..]),
        (ShownAs::Number, &["0.00 EUR", "0 kg", "USD 0.00", "Rs.0.00", "General m"]),
        (ShownAs::Date, &["yyyy-mm-dd", "[$-409]MMM", "d/m/yy;@", r#"d "hours""#]),
        (ShownAs::DateTime, &["yyyy-mm-dd hh:mm:ss.000", "m/d/yy h:mm AM/PM", "d.m.yy h:m:s,00"]),
        (ShownAs::Time, &["h:mm AM/PM", "mm:ss.0"]),
        (ShownAs::Duration, &["[h]:mm:ss", "[MM]:SS"]),
    ] {
        for code in codes {
            assert_eq!(ShownAs::of_code(code), shown, "{code}");
        }
    }
}

#[test]
fn days_become_dates_and_nothing_is_hidden() {
    for (days, shown, is_1904, expected) in [
        (45322.0, ShownAs::Date, false, "2024-01-31"),
        (43860.0, ShownAs::Date, true, "2024-01-31"),
        (0.0, ShownAs::Date, true, "1904-01-01"),
        (59.0, ShownAs::Date, false, "1900-02-28"),
        (60.0, ShownAs::Date, false, "1900-02-29"),
        (61.0, ShownAs::Date, false, "1900-03-01"),
        (45322.5, ShownAs::Date, false, "2024-01-31T12:00:00"),
        (45_321.999_999_999, ShownAs::DateTime, false, "2024-01-31T00:00:00"),
        (45322.5, ShownAs::Time, false, "2024-01-31T12:00:00"),
        (1.5 / 86400.0, ShownAs::Time, true, "00:00:01.500"),
        (-1.5, ShownAs::Duration, false, "-36:00:00"),
        (3e6, ShownAs::Date, false, "3000000"),
        (1e300, ShownAs::Date, false, "1e300"),
    ] {
        let mut text = String::new();
        write_serial(days, shown, is_1904, &mut text);
        assert_eq!(text, expected);
    }
}

#[test]
fn iso_dates_are_rounded_and_keep_their_zone() {
    for (stored, expected) in [
        ("2024-01-31T14:29:59.9999996", "2024-01-31T14:30:00"),
        ("2024-01-31T14:30:00+02:00", "2024-01-31T14:30:00+02:00"),
        ("2024-02-30", "2024-02-30"),
    ] {
        let mut text = String::new();
        write_iso(stored, ShownAs::Date, &mut text);
        assert_eq!(text, expected);
    }
}

#[test]
fn cells_keep_their_places_and_values() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    let format = |code| Format::new().set_num_format(code);
    sheet.write(1, 1, "#1").unwrap();
    sheet.write(3, 0, "say \"a,b\"").unwrap();
    sheet.write(3, 1, true).unwrap();
    sheet.write(3, 2, Formula::new("=1/0").set_result("#DIV/0!")).unwrap();
    sheet.write(3, 3, Formula::new("=1+1").set_result("2")).unwrap();
    sheet.write_with_format(4, 0, 45322, &format("yyyy-mm-dd hh:mm")).unwrap();
    sheet.write_with_format(4, 1, 1.5, &format("[h]:mm")).unwrap();
    sheet.write_blank(9, 9, &format("0.0")).unwrap();
    assert_eq!(
        csv(&book.save_to_buffer().unwrap()),
        "\n,#1,,\n\nsay \"a,b\",TRUE,#DIV/0!,2\n2024-01-31T00:00:00,36:00:00,,\n"
    );
}

#[test]
fn a_cell_keeps_its_line_breaks_and_has_no_nul() {
    let book = xlsx("<row><c t='inlineStr'><is><t>a_x000D_\nb_x0000_</t></is></c></row>");
    assert_eq!(csv(&book), "a\r\nb\u{FFFD}\n");
}

#[test]
fn an_xlsx_tells_kinds_merges_and_padding() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    let format = |code| Format::new().set_num_format(code);
    sheet.merge_range(0, 1, 1, 2, "oak", &Format::new()).unwrap();
    sheet.merge_range(2, 1, 2, 2, "", &Format::new()).unwrap();
    for (row, number, code) in
        [(0, 42, "000-00"), (1, 12345, "00000"), (2, 4, "0.00E+00"), (3, 4, "d/m/yy")]
    {
        sheet.write_with_format(row, 3, number, &format(code)).unwrap();
    }
    sheet.write(3, 1, "#UNSAVED!").unwrap();
    assert_eq!(
        kinds(&book.save_to_buffer().unwrap()),
        ",Text,Null Merged,Number ZeroPadded\n,Null Merged,Null Merged,Number\n\
         ,Null,Null,Number\n,Text,Null,Date\n"
    );
}

#[test]
fn sheets_are_listed_in_order_without_charts() {
    let mut book = Workbook::new();
    book.add_worksheet().set_name("z & a").unwrap().write(0, 0, 1).unwrap();
    book.add_worksheet().set_hidden(true).write(0, 0, "x").unwrap();
    book.add_worksheet().write_blank(2, 2, &Format::new().set_bold()).unwrap();
    let mut chart = Chart::new(ChartType::Line);
    chart.add_series().set_values("Sheet2!$A$1:$A$2");
    book.add_chartsheet().insert_chart(0, 0, &chart).unwrap();
    let expected = "z & a false false, Sheet2 true false, Sheet3 false true";
    assert_eq!(listed(&book.save_to_buffer().unwrap()), expected);
}

#[test]
fn a_wrong_dimension_and_missing_places_lose_nothing() {
    let rows = r#"<row><c t="s"><v>2</v></c></row><row><c/><c s="1"><v>43860</v></c></row>
        <x:row r="4"><x:c r="C4"><x:v>1E-3</x:v></x:c><c t="s"><v>1</v></c></x:row>"#;
    assert_eq!(csv(&xlsx(rows)), "a & b!,,\n,2024-01-31,\n\n,,0.001\n");
}

#[test]
fn a_bad_cell_is_an_error() {
    for cells in [
        r#"<c t="s"><v>3</v></c>"#,
        r#"<c t="s"><v>x</v></c>"#,
        r#"<c t="s"><v>-1</v></c>"#,
        r#"<c t="n"><v>1,5</v></c>"#,
        r#"<c t="b"><v>2</v></c>"#,
        r#"<c r="1A"><v>1</v></c>"#,
        r#"<c r="B1"><v>1</v></c><c r="B1"><v>2</v></c>"#,
        r#"<c r="B2"><v>1</v></c><c r="C1"><v>2</v></c>"#,
    ] {
        assert_fails(&xlsx(&format!("<row>{cells}</row>")), Fault::Damaged, "damaged");
    }
}

#[test]
fn a_sheet_that_is_cut_anywhere_fails_and_is_not_empty() {
    let sheet = worksheet("<row><c><v>1</v></c></row><row><c><v>2</v></c></row>");
    for len in 0..sheet.len() {
        let book = xlsx_of(&sheet[..len], "");
        assert_eq!(listed(&book), "s false false");
        assert_fails(&book, Fault::Damaged, "a damaged workbook (");
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let manifest = b"<manifest><file-entry><encryption-data/></file-entry></manifest>";
    for (bytes, words) in [
        (Vec::new(), "an empty file"),
        (b"PK,name\n".to_vec(), "is not one"),
        (zipped(&[("a.csv", b"a")]), "holds no workbook"),
        (xlsx("")[..100].to_vec(), "a damaged workbook"),
        (compound("WordDocument", b"x"), "no workbook"),
        (compound("EncryptedPackage", b"x"), "an encrypted workbook"),
        (xls(&xls_record(0x2F, &[0; 6]), &[]), "an encrypted workbook"),
        (zipped(&[("content.xml", b"x"), ("META-INF/manifest.xml", manifest)]), "encrypted"),
    ] {
        assert_fails(&bytes, Fault::Damaged, words);
    }
}

#[test]
fn an_xlsx_that_expands_absurdly_is_refused() {
    let string = format!("<si><t>{}</t></si>", "x".repeat(MIB));
    let uses = r#"<row><c t="s"><v>0</v></c></row>"#.repeat(200);
    for (book, words) in [
        (xlsx(r#"<row><c r="XFD1048576"><v>1</v></c></row>"#), "1048576 rows and 16384 columns"),
        (xlsx(r#"<row><c r="XFE1"><v>1</v></c></row>"#), "column XFD"),
        (xlsx(&"<a>".repeat(300)), "levels of XML"),
        (xlsx(&" ".repeat(17 * MIB)), "longer than 16 MiB"),
        (xlsx_of(&worksheet(""), &string.repeat(17)), "--max-memory"),
        (xlsx_of(&worksheet(&uses), &string), "more than 128 MiB"),
    ] {
        assert_fails(&book, Fault::TooLarge, words);
    }
}

#[test]
fn a_part_is_held_to_the_size_that_it_declares() {
    let declaring = |size: u32| {
        let mut book = xlsx("");
        let entry = memchr::memmem::rfind(&book, b"PK\x01\x02").unwrap();
        book[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        book
    };
    assert_fails(&declaring(1 << 30), Fault::TooLarge, "more than 128 MiB");
    assert_fails(&declaring(5), Fault::Damaged, "damaged");
}

#[test]
fn xls_and_ods_agree_and_a_midnight_follows_its_column() {
    for book in [XLS, ODS] {
        assert_eq!(listed(book), "values false false, hidden true false, empty false true");
        assert_eq!(
            csv(book),
            "\n,a,b,0.3,TRUE,2024-01-31,2024-01-31T00:00:00\n\
             ,é,7,FALSE,2024-02-01,2024-02-01T14:30:00\n"
        );
    }
}

#[test]
fn ods_repeats_are_spelled_out_only_where_they_hold_values() {
    let rows = r#"<table-row number-rows-repeated="2">
        <table-cell number-columns-repeated="2" value-type="time" time-value="PT36H05M00S"/>
        <table-cell><annotation><p>no</p></annotation><p>a<s c="2"/><span>b</span></p></table-cell>
        <table-cell o:value-type="float" value="0" c:value-type="error"><p>#N/A</p></table-cell>
        <table-cell number-columns-repeated="16000"/></table-row>
        <table-row number-rows-repeated="9999999999"><table-cell/></table-row>"#;
    assert_eq!(csv(&ods(rows)), "36:05:00,36:05:00,a  b,#N/A\n".repeat(2));
}

#[test]
fn huge_ods_repeats_are_refused() {
    let row = |rows: u64, columns: u64, text: &str| {
        format!(
            r#"<table-row number-rows-repeated="{rows}">
            <table-cell number-columns-repeated="{columns}"><p>{text}</p></table-cell></table-row>"#
        )
    };
    for (rows, words) in [
        (row(1 << 20, 1 << 14, "x"), "repeats more than"),
        (row(1, u64::MAX, "x"), "column XFD"),
        (row(u64::MAX, 1, "") + &row(1, 1, "x"), "past row"),
        (row(1, 1, r#"<s c="4000000000"/>"#), "a cell holds"),
        (row(1, 1 << 14, r#"<s c="1000000"/>"#), "a row holds"),
    ] {
        assert_fails(&ods(&rows), Fault::TooLarge, words);
    }
}

#[test]
fn an_xls_is_read_and_its_faults_are_errors() {
    // One string, which runs on into a second record. The table claims four billion.
    let first = [&[0xFF; 8][..], &8001_u16.to_le_bytes(), &[0], &[b'x'; 8000]].concat();
    let strings = [xls_record(0xFC, &first), xls_record(0x3C, &[1, 0xAC, 0x20])].concat();
    let cell = |index| xls_record(0xFD, &[0, 0, 0, 0, 0, 0, index, 0, 0, 0]);
    let book = |cells: Vec<u8>| xls(&strings, &[cells, xls_record(0x0A, &[])].concat());
    assert_eq!(csv(&book(cell(0))), "x".repeat(8000) + "€\n");
    assert_fails(&book(cell(1)), Fault::Damaged, "index of a shared string");
    assert_fails(&xls(&strings, &cell(0)), Fault::Damaged, "cut off");
    assert_fails(&book(cell(0).repeat(400_000)), Fault::TooLarge, "--max-memory");
    let far = xls_record(0xFD, &[0xFF, 0xFF, 0xFF, 0x3F, 0, 0, 0, 0, 0, 0]);
    assert_fails(&book([cell(0), far].concat()), Fault::TooLarge, "a sheet spans");
    let formula = [&[0; 6][..], &2.5_f64.to_le_bytes(), &[0; 6], &[3, 0, 0x1E, 1, 0]].concat();
    assert_eq!(csv(&book(xls_record(0x06, &formula))), "2.5\n");
}

#[test]
fn an_xlsb_is_read_and_its_faults_are_errors() {
    let counts = xlsb_record(0x9F, &[1, 0, 0, 0, 1, 0, 0, 0]);
    let strings = [counts, xlsb_record(0x13, &[0, 1, 0, 0, 0, b'x', 0])].concat();
    let cells = |row: u32, index: u8| {
        let number = [&[2, 0, 0, 0, 0, 0, 0, 0], &0.1_f64.to_le_bytes()[..]].concat();
        [
            xlsb_record(0, &row.to_le_bytes()),
            xlsb_record(7, &[0, 0, 0, 0, 0, 0, 0, 0, index, 0, 0, 0]),
            xlsb_record(5, &number),
            xlsb_record(0x92, &[]),
        ]
        .concat()
    };
    let sound = cells(1, 0);
    assert_eq!(csv(&xlsb(&sound, &strings)), "\nx,,0.1\n");
    for book in [
        xlsb(&cells(1, 1), &strings),
        xlsb(&cells(1 << 21, 0), &strings),
        xlsb(&sound[..sound.len() - 3], &strings),
    ] {
        assert_fails(&book, Fault::Damaged, "a damaged workbook");
    }
}

#[test]
fn a_stream_waits_for_no_other_and_ends_when_cancelled() {
    let book = saved(&xlsx(&r#"<row><c t="s"><v>0</v></c></row>"#.repeat(200_000)));
    let limits = limits(0);
    let mut unread = book.open_sheet("s", &limits).unwrap();
    let second = book.open_sheet("s", &limits).unwrap();
    assert_eq!(lines(second, text_of).unwrap().len(), 1_000_000);
    limits.cancel.cancel();
    assert_eq!(unread.blocks.next().unwrap().err().unwrap().kind(), ErrorKind::Other);
}

#[test]
fn what_is_loaded_once_is_not_loaded_again() {
    let once = load_once::LoadOnce::new();
    assert!(once.get(|| Err(io::Error::other("cancelled"))).is_err());
    assert_eq!(*once.get(|| Ok(1)).unwrap(), 1);
    assert_eq!(*once.get(|| Ok(2)).unwrap(), 1);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_plain_number_needs_no_rewriting(text in r"-?[0-9]{1,8}(\.0{0,12}[0-9]{0,9})?") {
        let mut written = String::new();
        write_number(text.parse().unwrap(), &mut written);
        prop_assert!(!is_written_plainly(&text) || written == text);
    }

    #[test]
    fn a_changed_byte_never_gives_another_table(at: prop::sample::Index, change in 1..=255_u8) {
        let mut book = xlsx(r#"<row><c t="s"><v>2</v></c><c><v>12</v></c></row>"#);
        *at.get_mut(&mut book) ^= change;
        match first_sheet(&book, MIB) {
            Ok(text) => prop_assert_eq!(text, "a & b!,12\n"),
            Err(error) => prop_assert!(fault(&error).is_some()),
        }
    }
}
