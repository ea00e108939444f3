//! Long numbers and formulas in `.xlsx` and `.ods`, and the many sheets of an `.ods`.

use super::*;

const UNSAVED: &str = "unsaved";

#[test]
fn a_whole_number_keeps_every_digit_that_is_stored() {
    for (stored, expected) in [
        ("1700000000123457", "1700000000123457"),
        ("-9007199254740993", "-9007199254740993"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        ("9007199254740993.0", "9007199254740993"),
        ("1.700000000123457E+15", "1700000000123457"),
        ("1.2345678901234567891E19", "12345678901234567891"),
        ("1.2345678901234501E+18", "1234567890123450000"),
        ("1000000000000000.5", "1000000000000000.5"),
        ("1E+300", "1e300"),
        ("0.30000000000000004", "0.3"),
    ] {
        let cell = format!(r#"<table-cell value-type="float" value="{stored}"/>"#);
        assert_eq!(csv(&ods(&format!("<table-row>{cell}</table-row>"))).trim(), expected);
        assert_eq!(csv(&xlsx(&format!("<row><c><v>{stored}</v></c></row>"))).trim(), expected);
    }
}

#[test]
fn a_formula_in_an_xlsx_without_a_value_is_not_empty() {
    for (cell, expected) in [
        ("<c><f>1</f></c>", UNSAVED),
        ("<c><f>1</f><v/></c>", UNSAVED),
        (r#"<c t="str"><f t="shared" si="0"/></c>"#, UNSAVED),
        (r#"<c t="str"><f>""</f><v/></c>"#, ""),
        ("<c><f>1-1</f><v>0</v></c>", "0"),
    ] {
        assert_eq!(csv(&xlsx(&format!("<row>{cell}</row>"))).trim(), expected, "{cell}");
    }
    let array = r#"<row><c><f t="array" ref="A1:B1">1</f></c><c r="C1"><v>1</v></c></row>"#;
    assert_eq!(csv(&xlsx(array)), format!("{UNSAVED},{UNSAVED},1\n"));
}

#[test]
fn the_zero_that_a_library_saves_is_no_result() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_array_formula(0, 0, 1, 1, "{=D1:E2}").unwrap();
    sheet.write(0, 2, Formula::new("=1+1")).unwrap();
    sheet.write_row(2, 0, [0, 0]).unwrap();
    let expected = format!("{UNSAVED},{UNSAVED},{UNSAVED}\n{UNSAVED},{UNSAVED},\n0,0,\n");
    assert_eq!(csv(&book.save_to_buffer().unwrap()), expected);
}

#[test]
fn a_formula_in_an_ods_without_a_value_is_not_empty() {
    for (attributes, shown, expected) in [
        ("", "", UNSAVED),
        (r#"value-type="float""#, "", UNSAVED),
        (r#"value-type="float" value="0""#, "", UNSAVED),
        (r#"value-type="float" value="0""#, "<p>0.00</p>", "0"),
        (r#"value-type="float" value="2""#, "", "2"),
        (r#"value-type="string" string-value="""#, "", ""),
        ("", "<p/>", ""),
    ] {
        let cell = format!(r#"<table-cell formula="of:=1" {attributes}>{shown}</table-cell>"#);
        assert_eq!(csv(&ods(&format!("<table-row>{cell}</table-row>"))).trim(), expected, "{cell}");
    }
}

#[test]
fn an_ods_tells_kinds_merges_and_padding() {
    let number = |value: &str, shown: &str| {
        format!(r#"<table-cell value-type="float" value="{value}"><p>{shown}</p></table-cell>"#)
    };
    let rows = format!(
        r#"<table-row><table-cell number-rows-spanned="2"><p>oak</p></table-cell>{}{}</table-row>
        <table-row><covered-table-cell><p>hidden</p></covered-table-cell>{}
        <table-cell value-type="date" date-value="2024-01-31"/></table-row>"#,
        number("42", "000-42"),
        number("0", "0.00"),
        number("40", "40.00"),
    );
    assert_eq!(kinds(&ods(&rows)), "Text,Number ZeroPadded,Number\nText Merged,Number,Date\n");
}

#[test]
fn each_sheet_of_an_ods_has_its_own_rows_in_any_order() {
    let count = |sheet: usize| if sheet == 30 { 500 } else { 1 };
    let row = |sheet| format!("<table-row><table-cell><p>{sheet}</p></table-cell></table-row>");
    let table =
        |sheet| format!(r#"</table><table name="{sheet}">{}"#, row(sheet).repeat(count(sheet)));
    let book = saved(&ods(&(0..60).map(table).collect::<String>()));
    for sheet in (0..60).rev() {
        let rows = book.open_sheet(&sheet.to_string(), &limits(0)).unwrap();
        assert_eq!(lines(rows, text_of).unwrap(), format!("{sheet}\n").repeat(count(sheet)));
    }
}
