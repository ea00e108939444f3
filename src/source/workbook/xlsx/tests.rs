//! A part that arrives a byte at a time is read by the XML parser alone, since no usual piece is
//! ever at hand. The whole part must give the same cells, or the same error.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;
use crate::cancel::Cancel;
use crate::source::Rows;
use crate::source::workbook::rows::SheetShape;
use crate::testing::seeded;

struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        (&mut self.0).take(1).read(buffer)
    }
}

fn strings_of(part: &mut dyn Read) -> io::Result<Vec<String>> {
    let limits = ContainerLimits { max_memory: 0, cancel: Cancel::new() };
    let strings = strings::read_shared(part, &limits)?;
    Ok((0..).map_while(|index| strings.get(index).map(String::from)).collect())
}

fn rows_of(part: &mut dyn Read) -> io::Result<Vec<String>> {
    let limits = ContainerLimits { max_memory: 0, cancel: Cancel::new() };
    let styles = br#"<styleSheet><cellXfs><xf/><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    let mut lookups =
        CellLookups { styles: styles::read(&mut &styles[..])?, ..CellLookups::default() };
    lookups.strings.push("oak", &limits)?;
    lookups.strings.push("ash", &limits)?;
    let mut lines = Vec::new();
    let mut emit = |rows: Rows| {
        lines.extend((0..rows.len()).map(|row| format!("{:?}", Vec::from_iter(rows.row(row)))));
        Ok(())
    };
    let mut rows = RowWriter::new(SheetShape::default(), 1 << 20, &mut emit);
    CellScanner::new(part, false)?.write_all(&lookups, &mut rows)?;
    rows.finish()?;
    Ok(lines)
}

/// Mostly one of `usual`. A bar parts the choices.
fn piece(usual: &'static str, odd: &'static str) -> impl Strategy<Value = &'static str> {
    let any_of = |all: &'static str| select(Vec::from_iter(all.split('|')));
    prop_oneof![12 => any_of(usual), 1 => any_of(odd)]
}

fn rich_text() -> impl Strategy<Value = String> {
    let text =
        piece("elm|| é |_x0041_|a>b", "a&amp;b|a\r\nb|<![CDATA[<]]>|]]>|\u{FEFF}a|\u{85}|\0");
    let tag = piece(r#"<t>|<t xml:space="preserve">"#, "<t/><t>|<t >|<rPh><t>a</t></rPh><t>");
    (tag, text).prop_map(|(tag, text)| format!("{tag}{text}</t>"))
}

/// `@` stands for its place.
fn cell() -> impl Strategy<Value = String> {
    let place = piece(r#" r="@"|"#, r#" r='@'| t="n" r="@"| x:r="@"| r="A0"| r="1"| r="AAAA9""#);
    let style = piece(r#"| s="0"| s="1""#, r#" s=""| s=" 1"| s="99999999999999999999""#);
    let kind = piece(r#"| t="s"| t="n"| t="str"| t="inlineStr"| t="b""#, r#" t="d"| t="x"| t="""#);
    let value = piece(
        "><v>0</v></c>|><v>1</v></c>|/>| />|></c>|><v></v></c>",
        r#"><v> 1</v></c>|><v>&#49;</v></c>|><f>1</f></c>|><f t="array" ref="A1:C9"/></c>|><v>1.50</v></c> "#,
    );
    let inline = rich_text().prop_map(|text| format!("><is>{text}</is></c>"));
    let rest = prop_oneof![4 => value.prop_map(String::from), 1 => inline];
    (place, style, kind, rest).prop_map(|(r, s, t, rest)| format!("<c{r}{s}{t}{rest}"))
}

fn sheet() -> impl Strategy<Value = String> {
    let tags = piece(
        r##"<row r="#">@</row>|<row r="#" spans="1:7" x14ac:dyDescent="0.25">@</row>"##,
        r##"<row>@</row>|<row r="#"/>@|<x:row r="#">@</x:row>|<x:row>@</row>|<row r="1" x:r="#">@</row>|<row r="1" r="#">@</row>|<row><a>@</row>|<row r="0">@</row>"##,
    );
    let rows = prop::collection::vec((tags, prop::collection::vec(cell(), 0..4)), 1..5);
    rows.prop_map(|rows| {
        let row = |(row, (tags, cells)): (u32, (&str, Vec<String>))| {
            let cell =
                |(column, cell): (char, String)| cell.replace('@', &format!("{column}{row}"));
            let cells = String::from_iter(('A'..).zip(cells).map(cell));
            tags.replace('#', &row.to_string()).replace('@', &cells)
        };
        let rows = String::from_iter((1..).zip(rows).map(row));
        format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")
    })
}

fn shared_strings() -> impl Strategy<Value = String> {
    let item = (piece("<si>@</si>", "<si/>|<a><si>@</si></a>|<si>@@</si> |<a/>"), rich_text());
    let items = prop::collection::vec(item.prop_map(|(tags, text)| tags.replace('@', &text)), 0..6);
    items.prop_map(|items| format!("<sst>{}</sst><si><t>late</t></si>", items.concat()))
}

/// Now and then, one byte is replaced.
fn damaged(xml: impl Strategy<Value = String>) -> impl Strategy<Value = Vec<u8>> {
    let change = (any::<Index>(), select(&b"<>/\"'&=: \r\xFFr0"[..]));
    (xml, prop::option::weighted(0.3, change)).prop_map(|(xml, change)| {
        let mut xml = xml.into_bytes();
        if let Some((at, byte)) = change {
            *at.get_mut(&mut xml) = byte;
        }
        xml
    })
}

fn assert_agrees(read: fn(&mut dyn Read) -> io::Result<Vec<String>>, xml: &[u8]) {
    let outcome = |part: &mut dyn Read| read(part).map_err(|error| error.to_string());
    assert_eq!(outcome(&mut { xml }), outcome(&mut Trickle(xml)), "{}", xml.escape_ascii());
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn usual_cells_agree_with_the_parser(xml in damaged(sheet())) {
        assert_agrees(rows_of, &xml);
    }

    #[test]
    fn usual_strings_agree_with_the_parser(xml in damaged(shared_strings())) {
        assert_agrees(strings_of, &xml);
    }
}
