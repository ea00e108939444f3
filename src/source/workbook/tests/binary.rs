//! The cells of `.xls` and `.xlsb`.

use super::*;

/// The cell in `column` of the first row has the style of that number.
fn xls_cell(kind: u16, column: u8, value: &[u8]) -> Vec<u8> {
    xls_record(kind, &[&[0, 0, column, 0, column, 0], value].concat())
}

fn xls_formula(kind: u16, column: u8, result: [u8; 8]) -> Vec<u8> {
    xls_cell(kind, column, &[&result[..], &[0; 6], &[3, 0, 0x1E, 1, 0]].concat())
}

fn ended(cells: &[Vec<u8>]) -> Vec<u8> {
    [cells.concat(), xls_record(0x0A, &[])].concat()
}

fn xlsb_cell(kind: u16, column: u8, value: &[u8]) -> Vec<u8> {
    xlsb_record(kind, &[&[column, 0, 0, 0, column, 0, 0, 0], value].concat())
}

fn xlsb_row(cells: &[Vec<u8>]) -> Vec<u8> {
    [xlsb_record(0, &[0; 4]), cells.concat(), xlsb_record(0x92, &[])].concat()
}

fn xlsb_string(text: &str) -> Vec<u8> {
    let units = text.encode_utf16().flat_map(u16::to_le_bytes);
    (text.len() as u32).to_le_bytes().into_iter().chain(units).collect()
}

/// Number formats, each with a number that has it.
const FORMATTED: [(&str, f64); 5] = [
    ("0.00 EUR", 12.5),
    ("0 kg", 14.0),
    ("General", 1_700_000_000_123_457.0),
    ("d-mmm-yy", 45322.0),
    ("h:mm", 0.5),
];
const FORMATTED_ROW: &str = "12.5,14,1700000000123457,2024-01-31,12:00:00\n";

#[test]
fn a_number_in_an_xls_is_a_date_only_if_its_format_says_so() {
    for version in [5, 6] {
        let (mut globals, mut cells) = (Vec::new(), Vec::new());
        for (at, (code, number)) in (0..).zip(FORMATTED) {
            let len = &[code.len() as u8, 0, 0][..if version == 5 { 1 } else { 3 }];
            globals.extend(xls_record(0x041E, &[&[164 + at, 0], len, code.as_bytes()].concat()));
            globals.extend(xls_record(0xE0, &[0, 0, 164 + at, 0]));
            cells.push(xls_cell(0x0203, at, &number.to_le_bytes()));
        }
        assert_eq!(csv(&xls_of_version(version, &globals, &ended(&cells))), FORMATTED_ROW);
    }
}

#[test]
fn a_number_in_an_xlsb_is_a_date_only_if_its_format_says_so() {
    let (mut formats, mut styles, mut cells) = (Vec::new(), Vec::new(), Vec::new());
    for (at, (code, number)) in (0..).zip(FORMATTED) {
        formats.extend(xlsb_record(0x2C, &[vec![164 + at, 0], xlsb_string(code)].concat()));
        styles.extend(xlsb_record(0x2F, &[0, 0, 164 + at, 0]));
        cells.push(xlsb_cell(5, at, &number.to_le_bytes()));
    }
    let not_for_cells = xlsb_record(0x2F, &[0, 0, 14, 0]);
    let styles = [formats, not_for_cells, xlsb_record(0x269, &[]), styles].concat();
    assert_eq!(csv(&xlsb_of(&[], &styles, &xlsb_row(&cells), &[])), FORMATTED_ROW);
}

#[test]
fn every_kind_of_cell_in_an_xls_is_read() {
    let chart = [xls_record(0x0809, &[]), ended(&[xls_cell(0x0203, 0, &[0x40; 8])])].concat();
    let cells = [
        xls_formula(0x0406, 1, 2.5_f64.to_le_bytes()),
        xls_cell(0x027E, 0, &(-150 << 2 | 3_i32).to_le_bytes()),
        xls_formula(0x0206, 2, [0, 0, 0, 0, 0, 0, 0xFF, 0xFF]),
        xls_record(0x0207, &[2, 0, 0, b'a']),
        xls_record(0x003C, &[1, 0xAC, 0x20]),
        xls_formula(0x0006, 3, [2, 0, 7, 0, 0, 0, 0xFF, 0xFF]),
        xls_cell(0x0205, 4, &[1, 0]),
        xls_cell(0x00BD, 5, &[0, 0, 0xF0, 0x3F, 0, 0, 10, 0, 0, 0, 6, 0]),
        xls_cell(0x0204, 7, &[1, 0, 0, 0xE9]),
        chart,
    ];
    assert_eq!(csv(&xls(&[], &ended(&cells))), "-1.5,2.5,a€,#DIV/0!,TRUE,1,2,é\n");
}

#[test]
fn every_kind_of_cell_in_an_xlsb_is_read() {
    let cells = [
        xlsb_cell(0x3E, 0, &[vec![1], xlsb_string("rich")].concat()),
        xlsb_record(0x0C, &[0; 4]),
        xlsb_record(0x0D, &[0, 0, 0, 0, 30, 0, 0, 0]),
        xlsb_cell(0x0B, 3, &[0x2A]),
        xlsb_cell(0x04, 4, &[0]),
        xlsb_cell(0x08, 5, &xlsb_string("a")),
    ];
    assert_eq!(csv(&xlsb(&xlsb_row(&cells), &[])), "rich,,7,#N/A,FALSE,a\n");
}

#[test]
fn an_old_xls_is_read_in_its_code_page_or_refused() {
    let book = |version, page: u16| {
        let text = xls_cell(0x0204, 0, &[2, 0, 0xE4, 0xE0]);
        xls_of_version(version, &xls_record(0x42, &page.to_le_bytes()), &ended(&[text]))
    };
    assert_eq!(csv(&book(5, 1251)), "да\n");
    assert_fails(&book(5, 437), Fault::Damaged, "code page 437");
    assert_fails(&book(4, 1251), Fault::Damaged, "before Excel 5");
}

#[test]
fn a_placeholder_is_a_result_only_if_the_formulas_were_calculated() {
    let cells = ended(&[
        xls_formula(6, 0, [0; 8]),
        xls_formula(6, 1, [3, 0, 0, 0, 0, 0, 0xFF, 0xFF]),
        xls_cell(0x0203, 2, &[0; 8]),
    ]);
    let calculated = xls_record(0x01C1, &[0xC1, 1, 0, 0, 0x54, 0x8D, 1, 0]);
    assert_eq!(csv(&xls(&calculated, &cells)), "0,,0\n");
    assert_eq!(csv(&xls(&[], &cells)), "unsaved,unsaved,0\n");

    let cells = xlsb_row(&[xlsb_cell(9, 0, &[0; 8]), xlsb_cell(5, 1, &[0; 8])]);
    let calculation = |flags| xlsb_record(0x9D, &[&[0; 24][..], &[flags, 0]].concat());
    assert_eq!(csv(&xlsb_of(&calculation(0x6A), &[], &cells, &[])), "0,0\n");
    assert_eq!(csv(&xlsb_of(&calculation(0x6B), &[], &cells, &[])), "unsaved,0\n");
}

#[test]
fn an_xls_and_an_xlsb_tell_merges_and_padding() {
    const KINDS: &str = "Number ZeroPadded,Null Merged,Number\n";
    let number = 42_f64.to_le_bytes();
    let globals = [xls_record(0x041E, b"\xA4\0\x03\0\x00000"), xls_record(0xE0, &[0, 0, 164, 0])];
    let merge = xls_record(0xE5, &[1, 0, 0, 0, 0, 0, 0, 0, 1, 0]);
    let cells = [xls_cell(0x0203, 0, &number), xls_cell(0x0203, 2, &number), merge];
    assert_eq!(kinds(&xls(&globals.concat(), &ended(&cells))), KINDS);

    let format = xlsb_record(0x2C, &[vec![164, 0], xlsb_string("000")].concat());
    let styles = [format, xlsb_record(0x269, &[]), xlsb_record(0x2F, &[0, 0, 164, 0])].concat();
    let merge = xlsb_record(0xB0, &[&[0; 12][..], &[1, 0, 0, 0]].concat());
    let cells = [xlsb_row(&[xlsb_cell(5, 0, &number), xlsb_cell(5, 2, &number)]), merge].concat();
    assert_eq!(kinds(&xlsb_of(&[], &styles, &cells, &[])), KINDS);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_records_give_a_table_or_a_refusal(
        records in prop::collection::vec(
            (
                prop::sample::select(&[0, 2, 6, 8, 0x13, 0x2C, 0x3C, 0x3E, 0x85, 0x9C, 0xB0, 0xBD, 0xE5, 0xFC, 0x204, 0x207, 0x41E][..]),
                prop::collection::vec(prop::sample::select(&[0, 0, 0, 0, 1, 2, 12, 0xFF][..]), 0..24),
            ),
            0..4,
        ),
    ) {
        let all = |record: fn(u16, &[u8]) -> Vec<u8>| -> Vec<u8> {
            records.iter().flat_map(|(kind, body)| record(*kind, body)).collect()
        };
        let (old, new) = ([all(xls_record)], [all(xlsb_record)]);
        for book in [
            xls(&old[0], &ended(&[])),
            xls(&[], &ended(&old)),
            xls_of_version(5, &[], &ended(&old)),
            xlsb(&xlsb_row(&new), &[]),
            xlsb_of(&new[0], &new[0], &xlsb_row(&[]), &new[0]),
        ] {
            prop_assert!(first_sheet(&book, MIB).err().is_none_or(|error| fault(&error).is_some()));
        }
    }
}
