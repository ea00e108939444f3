use std::io::{self, Read};

use proptest::prelude::*;

use super::split::{Cells, Mends, scan};
use super::*;
use crate::cancel::Cancel;
use crate::testing::seeded;

/// Hands out its bytes in pieces of the given sizes, over and over.
struct Pieces<'a>(&'a [u8], std::iter::Cycle<std::slice::Iter<'a, usize>>);

impl Read for Pieces<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = out.len().min(*self.1.next().unwrap());
        self.0.read(&mut out[..len])
    }
}

type Record = Vec<(String, u64)>;

fn records(block: &Block) -> impl Iterator<Item = Record> {
    let cell = move |record, column, text: &[u8]| {
        (String::from_utf8_lossy(text).into_owned(), block.position(record, column).line)
    };
    (0..block.len()).map(move |record| {
        block.cells(record).enumerate().map(|(column, text)| cell(record, column, text)).collect()
    })
}

#[derive(Debug, Default)]
struct Reading {
    /// Every record's cells with their lines.
    records: Vec<Record>,
    flaws: Vec<Flaw>,
    /// For each block, whether the fast path split it.
    scanned: Vec<bool>,
}
fn read_all(bytes: &[u8], options: &ReadOptions, block_bytes: usize, pieces: &[usize]) -> Reading {
    let limits = Limits { block_bytes, ..Limits::default() };
    let (mut spare, mut block, mut input) =
        (Buffer::default(), Block::default(), Pieces(bytes, pieces.iter().cycle()));
    let cancel = Cancel::new();
    let expected = Expectation {
        transcript: None,
        threads: 1,
        options,
        is_tsv: false,
        names: &[],
        inherited_names: None,
        limits,
        cancel: &cancel,
    };
    let mut reader =
        BlockReader::open(crate::source::Input::Bytes(&mut input), &expected, &mut spare).unwrap();
    let layout = reader.find_table(&expected, &mut block).unwrap();
    let (mut found, mut origin) = (Reading::default(), layout.origin);
    while reader.has_more() {
        reader.next(&mut block);
        block.split(&layout.syntax, &limits);
        assert!(block.stop.is_none());
        found.scanned.push(block.was_scanned);
        block.place(origin);
        origin = block.end();
        found.records.extend(records(&block));
        found.flaws.extend(block.flaws().iter().map(|&(_, flaw)| flaw));
    }
    found
}

fn options(pairs: &[(&str, &str)]) -> ReadOptions {
    let mut options = ReadOptions::default();
    pairs.iter().for_each(|(name, value)| options.set(name, value).unwrap());
    options
}

fn texts(records: &[Record]) -> Vec<Vec<&str>> {
    records.iter().map(|record| record.iter().map(|(text, _)| text.as_str()).collect()).collect()
}

/// Writes a grid, and notes the line on which each cell starts.
fn write(
    grid: &[Vec<String>],
    delimiter: char,
    line_end: &str,
    quote_all: bool,
) -> (String, Vec<Record>) {
    let (mut text, mut line) = (String::new(), 1);
    let mut placed = Vec::new();
    for row in grid {
        let mut record = Vec::new();
        for (column, cell) in row.iter().enumerate() {
            text.extend((column > 0).then_some(delimiter));
            let needs_quotes =
                quote_all || cell.is_empty() || cell.contains([delimiter, '"', '\n', '\r']);
            text += &if needs_quotes {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell.clone()
            };
            record.push((cell.clone(), line));
            line += cell.replace("\r\n", "\n").matches(['\n', '\r']).count() as u64;
        }
        text += line_end;
        line += 1;
        placed.push(record);
    }
    (text, placed)
}

fn encode(text: &str, label: &str) -> Vec<u8> {
    match label {
        "utf-8" => text.into(),
        "utf-8-sig" => format!("\u{feff}{text}").into(),
        "utf-16le" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        "utf-16be" => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => encoding_rs::WINDOWS_1252.encode(text).0.into(),
    }
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    for member in bytes.chunks(50) {
        let mut encoder = flate2::read::GzEncoder::new(member, flate2::Compression::fast());
        encoder.read_to_end(&mut packed).unwrap();
    }
    packed
}

fn grid() -> impl Strategy<Value = Vec<Vec<String>>> {
    prop::collection::vec(prop::collection::vec("[a1é,;| \t\"\r\n]{0,5}|[a-z]{0,70}", 1..5), 1..12)
}

/// Some of the texts are mostly regular, as noise alone would seldom be scanned.
fn any_text() -> impl Strategy<Value = String> {
    prop_oneof![
        r#"([ab ,,\n\r"\\#]|"a,\n"|,"""",|x{60}){0,60}"#,
        r#"((5"{1,3}|a ?"b"|x{29}| ?"(a|\n|""|x{29}){0,3}" ?)[,\n]){0,20}"#,
        r#"((([a #]|\\[a,\\]|x{29}){0,3}\\?| {0,2}"([a ,#\n\r]|""|\\[a\\\n]|x{29}){0,3}" ?|"\\"")(,|,|\n|\r\n|\r)|\n#a?[a",\\#]{0,3}(x{70})?\r?\n){0,9}"#,
    ]
}

fn any_syntax() -> impl Strategy<Value = Syntax> {
    let (often, comments) = (|| prop::bool::weighted(0.8), &["", "#", "#a"][..]);
    (prop::sample::select(comments), any::<(bool, bool)>(), often(), often(), often()).prop_map(
        |(comment, (escapes, skip_initial_space), quotes, double_quote, padded_quotes)| Syntax {
            comment: Delimiter::literal(comment),
            escape: escapes.then_some(b'\\'),
            quote: quotes.then_some(b'"'),
            double_quote,
            padded_quotes,
            skip_initial_space,
            ..Syntax::CSV
        },
    )
}

fn pieces() -> impl Strategy<Value = Vec<usize>> {
    prop::collection::vec(1..9usize, 1..4)
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn any_dialect_reads_back_the_same_cells_and_lines(
        grid in grid(),
        delimiter in prop::sample::select(&[',', ';', '\t', '|', ' ', '¦'][..]),
        line_end in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        encoding in prop::sample::select(&["utf-8", "utf-8-sig", "utf-16le", "utf-16be", "windows-1252"][..]),
        (quote_all, is_packed, is_ended) in any::<(bool, bool, bool)>(),
        (block_bytes, pieces) in (1..200usize, pieces()),
    ) {
        let (text, expected) = write(&grid, delimiter, line_end, quote_all || delimiter == ' ');
        let bytes = encode(if is_ended { &text } else { &text[..text.len() - line_end.len()] }, encoding);
        let told = options(&[("delimiter", &delimiter.to_string()), ("encoding", encoding), ("strict", "true")]);
        let found = read_all(&if is_packed { gzip(&bytes) } else { bytes }, &told, block_bytes, &pieces);
        prop_assert_eq!((found.records, found.flaws), (expected, vec![]));
    }

    #[test]
    fn the_fast_path_agrees_with_csv(grid in grid(), quote_all: bool, block_bytes in 1..300usize, pieces in pieces()) {
        let (text, _) = write(&grid, ',', "\r\n", quote_all);
        let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text.as_bytes());
        let expected: Vec<Vec<String>> = reader.into_deserialize().map(Result::unwrap).collect();
        let Reading { records, scanned, .. } = read_all(text.as_bytes(), &options(&[("strict", "true")]), block_bytes, &pieces);
        prop_assert!(!scanned.is_empty() && !scanned.contains(&false));
        prop_assert_eq!(texts(&records), expected);
    }

    #[test]
    fn shortcuts_agree_with_the_general_path_on_any_text(text in any_text(), syntax in any_syntax()) {
        let (text, limits) = (text + "\n", Limits::default());
        let (mut fast, mut plain) = (Block::default(), Block::default());
        fast.load(text.as_bytes());
        fast.split(&syntax, &limits);
        plain.load(text.as_bytes());
        // No chunk that is longer than a row may be is scanned.
        plain.split(&syntax, &Limits { row_bytes: text.len() - 1, ..limits });
        prop_assume!(plain.stop.is_none());
        prop_assert!(!plain.was_scanned);
        // Only a flaw, or padding after an escape, may send a block the slow way.
        let has_doubts = [r"\, ", "\\\n ", "\\\r "].iter().any(|doubt| text.contains(doubt));
        let has_marks = syntax.comment.is_some() || syntax.escape.is_some();
        let has_flaws = plain.flaws().iter().any(|(_, flaw)| has_marks || flaw.is_bad_quote());
        prop_assert!(fast.was_scanned || has_doubts || has_flaws);
        let shown = |block: &Block| {
            let quoted = (0..block.len()).flat_map(|record| block.record(record)).map(|cell| block.is_quoted(cell));
            (Vec::from_iter(records(block)), Vec::from_iter(quoted), block.flaws().to_vec(), block.end())
        };
        prop_assert_eq!(shown(&fast), shown(&plain));
    }

    #[test]
    fn a_cut_is_where_framing_from_the_start_puts_it(text in any_text(), syntax in any_syntax()) {
        for (end, _) in text.match_indices('\n') {
            let lines = &text.as_bytes()[..=end];
            prop_assert_eq!(syntax.closed_records(lines), syntax.frame_from(lines, 0).unwrap_or(0));
        }
    }

    #[test]
    fn cells_do_not_depend_on_where_blocks_end(text in any_text(), has_marks: bool, block_bytes in 1..100usize, pieces in pieces()) {
        let told = [("delimiter", ","), ("keep-blank-rows", "true"), ("skip-lines", "0"), ("comment", "#"), ("escape", "\\")];
        let told = options(&told[..if has_marks { 5 } else { 3 }]);
        let whole = read_all(text.as_bytes(), &told, 1 << 20, &[1 << 20]);
        let cut = read_all(text.as_bytes(), &told, block_bytes, &pieces);
        prop_assert_eq!((cut.records, cut.flaws), (whole.records, whole.flaws));
    }

    /// `csv` cannot read a delimiter of two bytes, so that one takes the other way.
    #[test]
    fn what_csv_parses_agrees_with_what_it_cannot(text in r#"([ab \\,,\n\r"]|,"[a\n]""\\"",|\n#){0,40}"#, escapes: bool) {
        let read = |delimiter: &str| {
            let told = [("delimiter", delimiter), ("comment", "#"), ("skip-lines", "0"), ("escape", if escapes { "\\" } else { "~" })];
            let Reading { records, flaws, .. } = read_all(text.replace(',', delimiter).as_bytes(), &options(&told), 1 << 20, &[1 << 20]);
            format!("{records:?}{flaws:?}").replace(delimiter, ",")
        };
        prop_assert_eq!(read(","), read("¦"));
    }

    #[test]
    fn the_portable_scan_agrees_with_the_vectorised_one(text in any_text(), syntax in any_syntax()) {
        let text = text.replace('b', "é") + "\n";
        let scan = scan::Scan { text: text.as_bytes(), syntax: &syntax, delimiter: b',', max_columns: 1000 };
        let outcome = |run: &dyn Fn(&mut Cells, &mut Mends) -> bool| {
            let (mut cells, mut scratch) = Default::default();
            format!("{:?}", (run(&mut cells, &mut scratch), cells, scratch))
        };
        prop_assert_eq!(outcome(&|cells, scratch| scan.on_this_processor(cells, scratch)), outcome(&|cells, scratch| scan.portably(cells, scratch)));
    }
}

#[test]
fn escapes_work_inside_and_outside_quotes() {
    let found = read_all(br#"a\,b,"c\"d",e\"f,g\\"#, &options(&[("escape", "\\")]), 4, &[1]);
    assert_eq!(texts(&found.records), [["a,b", "c\"d", "e\"f", "g\\"]]);
    assert_eq!(found.flaws, []);
}

#[test]
fn a_byte_order_mark_in_the_middle_stays_in_its_cell() {
    let found = read_all("\u{feff}a, \"b\"\n\u{feff}a, \"b\"\n".as_bytes(), &options(&[]), 1, &[3]);
    assert_eq!(texts(&found.records), [["a", "b"], ["\u{feff}a", "b"]]);
}

#[test]
fn a_footer_is_held_back_across_blocks() {
    let bytes = ["1,2\r\n".repeat(30_000), "\r\n\"End\r\n\r\n".into()].concat();
    let told = options(&[("skip-footer", "2"), ("skip-lines", "20000")]);
    let Reading { records, flaws, .. } = read_all(bytes.as_bytes(), &told, 997, &[4096]);
    assert_eq!((records.len(), records[0][0].1, flaws), (10_000, 20_001, vec![]));
}
