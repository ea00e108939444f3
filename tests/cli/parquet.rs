//! Parquet files, which these tests write with the crate's own writer.

use std::fs;

use parquet::basic::{Compression, Encoding};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::{ByteArray, Int96};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use crate::sandbox::Sandbox;

/// A stored column: its values, and then its definition and repetition levels as digits.
/// Values are parted by spaces, and bytes are in hex after `0x`.
type Column<'a> = (&'a str, &'a str, &'a str);

fn write_with(fields: &str, groups: &[&[Column]], properties: WriterPropertiesBuilder) -> Vec<u8> {
    let schema = parse_message_type(&format!("message m {{ {fields} }}")).unwrap();
    let mut file =
        SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into()).unwrap();
    for columns in groups {
        let mut group = file.next_row_group().unwrap();
        for &column in *columns {
            let mut writer = group.next_column().unwrap().unwrap();
            write_column(writer.untyped(), column);
            writer.close().unwrap();
        }
        group.close().unwrap();
    }
    file.into_inner().unwrap()
}

fn write_column(writer: &mut ColumnWriter, (values, definitions, repetitions): Column) {
    let levels = |digits: &str| Vec::from_iter(digits.bytes().map(|digit| i16::from(digit - b'0')));
    let (definitions, repetitions) = (levels(definitions), levels(repetitions));
    macro_rules! put {
        ($writer:ident, $parse:expr) => {{
            let values = Vec::from_iter(values.split_whitespace().map($parse));
            let [definitions, repetitions] = [&definitions[..], &repetitions]
                .map(|levels| (!levels.is_empty()).then_some(levels));
            $writer.write_batch(&values, definitions, repetitions).unwrap();
        }};
    }
    let bytes = |value: &str| match value.strip_prefix("0x") {
        Some(hex) => {
            let byte = |at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap();
            ByteArray::from(Vec::from_iter((0..hex.len()).step_by(2).map(byte)))
        }
        None => value.into(),
    };
    let words = |value: &str| Vec::from_iter(value.split(':').map(|word| word.parse().unwrap()));
    match writer {
        ColumnWriter::BoolColumnWriter(to) => put!(to, |value| value.parse().unwrap()),
        ColumnWriter::Int32ColumnWriter(to) => put!(to, |value| value.parse().unwrap()),
        ColumnWriter::Int64ColumnWriter(to) => put!(to, |value| value.parse().unwrap()),
        ColumnWriter::Int96ColumnWriter(to) => put!(to, |value| Int96::from(words(value))),
        ColumnWriter::FloatColumnWriter(to) => put!(to, |value| value.parse().unwrap()),
        ColumnWriter::DoubleColumnWriter(to) => put!(to, |value| value.parse().unwrap()),
        ColumnWriter::ByteArrayColumnWriter(to) => put!(to, bytes),
        ColumnWriter::FixedLenByteArrayColumnWriter(to) => put!(to, |value| bytes(value).into()),
    }
}

pub fn write(fields: &str, columns: &[Column]) -> Vec<u8> {
    write_with(fields, &[columns], WriterProperties::builder())
}

fn beside_rules(rules: &str, file: &[u8]) -> Sandbox {
    let sandbox = Sandbox::with(&[("gridcheck.toml", &format!("[[check]]\n{rules}\n"))]);
    sandbox.write("a.parquet", file);
    sandbox
}

/// The header and the rows, with `|` between cells. Every row is made a bad row, to see it.
fn table(file: &[u8]) -> Vec<String> {
    let sandbox = beside_rules("missing = []\ncells = { required = true, one-of = ['?'] }", file);
    let run = sandbox.run(&["--bad-rows", "bad"]);
    assert!(sandbox.path("bad/a.parquet.csv").exists(), "{}{}", run.stdout, run.stderr);
    let text = sandbox.read("bad/a.parquet.csv");
    let rows =
        csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes()).into_records();
    let cells = |row: csv::StringRecord| {
        Vec::from_iter(row.iter().skip(2).map(|cell| cell.trim_start_matches('\''))).join("|")
    };
    rows.map(|row| cells(row.unwrap())).collect()
}

fn outcome(file: &[u8]) -> (i32, String) {
    let run = beside_rules("", file).run(&[]);
    (run.code, run.stdout + &run.stderr)
}

#[test]
fn each_type_has_its_text() {
    let minus_one = format!("0x{}", "ff".repeat(20));
    for (field, values, expected) in [
        ("boolean a", "true false", "true false"),
        (
            "int64 a",
            "-9223372036854775808 9007199254740993",
            "-9223372036854775808 9007199254740993",
        ),
        ("int32 a (UINT_32)", "-1", "4294967295"),
        ("int64 a (INTEGER(64,false))", "-1", "18446744073709551615"),
        ("float a", "0.1 3 -0 1e-7 3e38 NaN -inf", "0.1 3 0 0.0000001 3e+38 NaN -inf"),
        (
            "double a",
            "0.30000000000000004 1e20 5e-324",
            "0.30000000000000004 100000000000000000000 5e-324",
        ),
        ("fixed_len_byte_array(2) a (FLOAT16)", "0x662e 0x007c 0x0100", "0.1 inf 0.00000006"),
        ("int32 a (DECIMAL(5,2))", "1000 -5 0", "10.00 -0.05 0.00"),
        ("int64 a (DECIMAL(18,18))", "123", "0.000000000000000123"),
        ("binary a (DECIMAL(9,1))", "0xff7f 0x0080", "-12.9 12.8"),
        ("fixed_len_byte_array(20) a (DECIMAL(45,3))", &minus_one, "-0.001"),
        (
            "int32 a (DATE)",
            "19782 -1 -719162 2147483647",
            "2024-02-29 1969-12-31 0001-01-01 +5881580-07-11",
        ),
        ("int32 a (TIME_MILLIS)", "500 86400000", "00:00:00.500 24:00:00"),
        ("int64 a (TIME(NANOS,false))", "3600000000001", "01:00:00.000000001"),
        (
            "int64 a (TIMESTAMP(MICROS,false))",
            "0 -10",
            "1970-01-01T00:00:00 1969-12-31T23:59:59.999990",
        ),
        ("int64 a (TIMESTAMP(NANOS,true))", "1500000000", "1970-01-01T00:00:01.500Z"),
        ("int64 a (TIMESTAMP_MILLIS)", "1", "1970-01-01T00:00:00.001Z"),
        ("int96 a", "1000:0:5373484", "9999-12-31T00:00:00.000001"),
        ("fixed_len_byte_array(12) a (INTERVAL)", "0x0e00000003000000dc050000", "P14M3DT1.500S"),
        (
            "fixed_len_byte_array(16) a (UUID)",
            "0x00112233445566778899aabbccddeeff",
            "00112233-4455-6677-8899-aabbccddeeff",
        ),
        ("binary a (ENUM)", "größe", "größe"),
        ("binary a (JSON)", "{\"a\":1}", "{\"a\":1}"),
        ("binary a (BSON)", "ab", "\\x6162"),
        ("binary a", "oak 0xff00 0x01", "oak \\xff00 \\x01"),
    ] {
        let cells = table(&write(&format!("required {field};"), &[(values, "", "")]));
        assert_eq!(cells[1..].join(" "), expected, "{field}");
    }
}

#[test]
fn lists_and_maps_are_json_in_every_form() {
    let numbers = &[("1 2", "2210", "0100")][..];
    let pairs = &[("1 2", "2210", "0100"), ("x", "3210", "0100")][..];
    let pair = "required int32 k; optional binary v (UTF8);";
    for (annotation, inner, columns, first) in [
        ("LIST", "repeated group list { required int32 element; }", numbers, "[1,2]"),
        ("LIST", "repeated int32 element;", numbers, "[1,2]"),
        ("LIST", "repeated group array { required int32 k; }", numbers, r#"[{"k":1},{"k":2}]"#),
        ("LIST", "repeated group a_tuple { required int32 k; }", numbers, r#"[{"k":1},{"k":2}]"#),
        (
            "LIST",
            &format!("repeated group e {{ {pair} }}"),
            pairs,
            r#"[{"k":1,"v":"x"},{"k":2,"v":null}]"#,
        ),
        (
            "LIST",
            "repeated group array (LIST) { repeated int32 array; }",
            &[("1 2", "33210", "02100")],
            "[[1,2],[]]",
        ),
        ("MAP", &format!("repeated group key_value {{ {pair} }}"), pairs, r#"{"1":"x","2":null}"#),
        (
            "MAP_KEY_VALUE",
            &format!("repeated group map {{ {pair} }}"),
            pairs,
            r#"{"1":"x","2":null}"#,
        ),
        ("MAP", "repeated group key_value { required int32 k; }", numbers, "[1,2]"),
    ] {
        let file = write(&format!("optional group a ({annotation}) {{ {inner} }}"), columns);
        let empty = if first.starts_with('[') { "[]" } else { "{}" };
        assert_eq!(table(&file), ["a", first, empty, ""], "{inner}");
    }
    assert_eq!(
        table(&write("repeated boolean a;", &[("true", "10", "00")])),
        ["a", "[true]", "[]"]
    );
}

#[test]
fn a_null_is_missing_and_an_empty_string_is_not() {
    let fields = "optional group size { optional binary unit (UTF8); required int32 kg; }";
    let file = write(fields, &[("0x", "210", ""), ("1 2", "110", "")]);
    assert_eq!(table(&file), ["size.unit|size.kg", "|1", "|2", "|"]);
    let sandbox = beside_rules("missing = ['NA']\ncolumn.'size.unit'.one-of = ['g']", &file);
    let findings = sandbox.jsonl(&[]).results()[0]["findings"].as_array().unwrap().clone();
    assert_eq!(Vec::from_iter(findings.iter().map(|finding| finding["row"].clone())), [1]);
}

/// Two row groups of 40 rows each, in pages of 16.
fn orders(properties: WriterPropertiesBuilder) -> Vec<u8> {
    let fields = "required int64 id; optional binary name (UTF8); required boolean paid;
        optional fixed_len_byte_array(2) price (DECIMAL(4,2)); required double kg;
        optional group tags (MAP) { repeated group key_value { required binary key (UTF8); optional int32 value; } }";
    let ids = [0..40, 40..80].map(|ids| String::from_iter(ids.map(|id| format!("{id} "))));
    let rest = [
        ["oak oaken elm ", "1101", ""],
        ["true false false true ", "", ""],
        ["0x0102 0xfffe ", "0110", ""],
        ["1.5 2 0.25 7 ", "", ""],
        ["a b c ", "22102", "01000"],
        ["5 -7 ", "32103", "01000"],
    ]
    .map(|column| column.map(|part| part.repeat(10)));
    let rest = rest.each_ref().map(|[values, levels, repeats]| (&**values, &**levels, &**repeats));
    let groups = ids.each_ref().map(|ids| [&[(&**ids, "", "")][..], &rest].concat());
    let properties = properties.set_write_batch_size(8).set_data_page_row_count_limit(16);
    write_with(fields, &[&groups[0], &groups[1]], properties)
}

fn orders_in_every_encoding() -> Vec<Vec<u8>> {
    let plain = || WriterProperties::builder().set_dictionary_enabled(false);
    let second = || plain().set_writer_version(WriterVersion::PARQUET_2_0);
    let others = plain()
        .set_column_encoding("name".into(), Encoding::DELTA_LENGTH_BYTE_ARRAY)
        .set_column_encoding("price".into(), Encoding::BYTE_STREAM_SPLIT)
        .set_column_encoding("kg".into(), Encoding::BYTE_STREAM_SPLIT);
    let alp = plain().set_column_encoding("kg".into(), Encoding::ALP);
    let codecs = [
        Compression::SNAPPY,
        Compression::GZIP(Default::default()),
        Compression::BROTLI(Default::default()),
        Compression::ZSTD(Default::default()),
        Compression::LZ4,
        Compression::LZ4_RAW,
    ];
    let packed = codecs.map(|codec| plain().set_compression(codec));
    let second_packed = second().set_compression(Compression::SNAPPY);
    let all = [WriterProperties::builder(), plain(), second(), others, alp, second_packed];
    all.into_iter().chain(packed).map(orders).collect()
}

#[test]
fn every_encoding_and_codec_gives_the_same_table() {
    let tables = Vec::from_iter(orders_in_every_encoding().iter().map(|file| table(file)));
    assert_eq!(tables[0].len(), 81);
    assert_eq!(tables[0][41], r#"40|oak|true||1.5|{"a":5,"b":null}"#);
    assert!(tables.iter().all(|table| *table == tables[0]));
}

/// JSON lines are the plain twin: they have the same nulls and kinds, and no dictionaries.
#[test]
fn a_long_table_gets_the_findings_of_its_json_lines_however_it_is_stored() {
    const ROWS: usize = 20_000;
    let mut random = fastrand::Rng::with_seed(1);
    let mut column = |nulls_in_100: u32, value: fn(&mut fastrand::Rng) -> String| {
        let cell = |_| (random.u32(..100) >= nulls_in_100).then(|| value(&mut random));
        Vec::from_iter((0..ROWS).map(cell))
    };
    let columns = [
        column(0, |random| (random.i64(..) >> random.u32(..50)).to_string()),
        column(10, |random| (f64::from(random.i32(-50..3000)) / 8.0).to_string()),
        column(30, |random| ["new", "paid", "größe", "7"][random.usize(..3001) / 1000].into()),
        column(0, |random| ["a", "b", "C"][random.usize(..5001) / 2500].into()),
        column(1, |random| format!("é{}", "x".repeat(random.usize(..200)))),
    ];
    let sandbox = Sandbox::with(&[(
        "gridcheck.toml",
        "[[check]]
        column.id = { unique = true, min = -9000000000000000000 }
        column.kg = { type = 'number', min = -6 }
        column.state.one-of = ['new', 'paid', 'größe']
        column.code.pattern = '[a-z]'
        column.note.max-length = 199
        [[check]]
        when = 'kg > 300'
        column.state.pattern = '[a-zöß]+'
        column.note.required = true",
    )]);
    let line = |row: usize| {
        let [id, kg] = [0, 1].map(|at| columns[at][row].as_deref().unwrap_or("null"));
        let [state, code, note] = [2, 3, 4].map(|at| serde_json::json!(columns[at][row]));
        format!("{{\"id\":{id},\"kg\":{kg},\"state\":{state},\"code\":{code},\"note\":{note}}}\n")
    };
    sandbox.write("a.jsonl", String::from_iter((0..ROWS).map(line)));
    let fields = "optional int64 id; optional double kg; optional binary state (UTF8);
        optional binary code (UTF8); optional binary note (UTF8);";
    let groups = [0..17_000, 17_000..ROWS].map(|rows| {
        columns.each_ref().map(|cells| {
            let cells = &cells[rows.clone()];
            let levels = cells.iter().map(|cell| if cell.is_some() { '1' } else { '0' });
            (Vec::from_iter(cells.iter().flatten().cloned()).join(" "), String::from_iter(levels))
        })
    });
    let groups = groups
        .each_ref()
        .map(|group| group.each_ref().map(|(values, levels)| (&**values, &**levels, "")));
    let usual = WriterProperties::builder;
    let plain = || usual().set_dictionary_enabled(false);
    for (name, properties) in [
        ("dictionaries", usual().set_compression(Compression::SNAPPY)),
        ("outgrown", usual().set_dictionary_page_size_limit(3000).set_data_page_size_limit(700)),
        ("plain", plain().set_write_batch_size(333).set_data_page_size_limit(5000)),
        ("deltas", plain().set_writer_version(WriterVersion::PARQUET_2_0)),
    ] {
        let file = write_with(fields, &[&groups[0], &groups[1]], properties);
        sandbox.write(format!("{name}.parquet"), file);
    }
    let results = sandbox.jsonl(&["--max-findings", "1000"]).results();
    assert!(results.len() == 5 && results[0]["violations"].as_u64() > Some(100));
    for result in &results[1..] {
        for key in ["rows", "violations", "findings"] {
            assert_eq!(result[key], results[0][key], "{key} of {}", result["path"]);
        }
    }
}

#[test]
fn good_rows_keep_the_schema_and_the_values() {
    let note = vec![KeyValue::new("made by".into(), "a test".to_owned())];
    let file = orders(WriterProperties::builder().set_key_value_metadata(Some(note.clone())));
    let sandbox = beside_rules("column.id.max = 70\ncolumn.name.required = true", &file);
    let mut archive = tar::Builder::new(Vec::new());
    archive.append_path_with_name(sandbox.path("a.parquet"), "a.parquet").unwrap();
    sandbox.write("a.tar", archive.into_inner().unwrap());
    let mut expected = table(&file);
    expected.truncate(72);
    expected.retain(|row| row.split('|').nth(1) != Some(""));
    let footer = |name: &str| {
        let reader = SerializedFileReader::new(fs::File::open(sandbox.path(name)).unwrap());
        reader.unwrap().metadata().file_metadata().clone()
    };
    for (command, name) in [
        ("gridcheck a.parquet --good-rows one", "one/a.parquet"),
        (
            "cat a.parquet | gridcheck - --stdin-name b.parquet --good-rows two --marked marked",
            "two/b.parquet",
        ),
        ("gridcheck a.tar --good-rows three", "three/a.tar/a.parquet"),
    ] {
        let run = sandbox.shell(command);
        assert_eq!(run.code, 1, "{}{}", run.stdout, run.stderr);
        assert_eq!(table(&fs::read(sandbox.path(name)).unwrap()), expected);
        assert_eq!(footer(name).schema(), footer("a.parquet").schema());
        assert_eq!(footer(name).key_value_metadata(), Some(&note));
    }
    assert!(sandbox.path("marked/b.parquet.xlsx").exists());
}

#[test]
fn good_rows_may_be_all_rows_or_none() {
    let file = orders(WriterProperties::builder());
    let good_rows = |rules| {
        let sandbox = beside_rules(rules, &file);
        sandbox.run(&["--good-rows", "good"]);
        fs::read(sandbox.path("good/a.parquet")).unwrap()
    };
    assert_eq!(good_rows("column.id.min = 0"), file);
    assert!(outcome(&good_rows("column.id.min = 100")).1.contains("no data rows"));
}

/// Replaces the last `old` in `file`.
fn patched(file: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = file.windows(old.len()).rposition(|bytes| bytes == old).unwrap();
    [&file[..at], new, &file[at + old.len()..]].concat()
}

#[test]
fn damage_fails_and_what_cannot_be_read_is_an_error() {
    let plain = WriterProperties::builder().set_dictionary_enabled(false);
    let file = write_with("required binary a (UTF8);", &[&[("oak elm ash", "", "")]], plain);
    let deep =
        format!("{} required int32 a; {}", "required group g {".repeat(120), "}".repeat(120));
    let encrypted = [b"PARE", &file[4..file.len() - 4], b"PARE"].concat();
    for (file, code, why) in [
        (file[..file.len() - 1].into(), 1, "cut short"),
        (Vec::new(), 1, "cut short"),
        (b"a,b\n1,2\n".into(), 1, "does not start as Parquet"),
        (b"version https://git-lfs.github.com/spec/v1\n".into(), 1, "Git LFS pointer"),
        (patched(&file, b"\x03\0\0\0elm", b"\x03\0\0\0e\xffm"), 1, "not UTF-8"),
        (patched(&file, b"\x03\0\0\0elm", b"\x08\0\0\0elm"), 1, "fewer values"),
        // The file's number of rows, before its list of row groups.
        (patched(&file, b"\x16\x06\x19\x1c", b"\x16\x08\x19\x1c"), 1, "claims 4 rows"),
        // The codec, after the column's path.
        (patched(&file, b"\x01a\x15\x00", b"\x01a\x15\x06"), 2, "LZO"),
        (patched(&file, b"\x01a\x15\x00", b"\x01a\x15\x40"), 2, "unknown codec 32"),
        (encrypted, 2, "encrypted"),
        (write(&deep, &[("1", "", "")]), 2, "nests more than 100 deep"),
    ] {
        let (found, text) = outcome(&file);
        assert!(found == code && text.contains(why), "{why}: {text}");
        assert_eq!(text.contains("not-csv"), code == 1, "{text}");
    }
}

#[test]
fn deltas_may_be_worked_out_in_64_bits() {
    let deltas = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_encoding(Encoding::DELTA_BINARY_PACKED);
    let file = write_with("required int64 a (UINT_64);", &[&[("0 4294967295 1", "", "")]], deltas);
    // The column's type in the schema and in its row group. Its annotation becomes `UINT_32`.
    let file =
        patched(&file, b"\x15\x04\x25\x00\x18\x01a\x25\x1c", b"\x15\x02\x25\x00\x18\x01a\x25\x1a");
    let file = patched(&file, b"\x1c\x15\x04\x19", b"\x1c\x15\x02\x19");
    assert_eq!(table(&file), ["a", "0", "4294967295", "1"]);
}

#[test]
fn a_row_that_repeats_a_long_value_is_held_to_the_limit() {
    let values = format!("{} ", "x".repeat(100_000)).repeat(200);
    let file = write(
        "repeated binary a (UTF8);",
        &[(&values, &"1".repeat(200), &format!("0{}", "1".repeat(199)))],
    );
    let run = beside_rules("", &file).run(&["--max-memory", "128MiB"]);
    assert!(run.code == 2 && (run.stdout + &run.stderr).contains("a row holds more than 16 MiB"));
}

#[test]
fn columns_that_disagree_on_a_list_fail() {
    let fields = "repeated group a { required int32 x; required int32 y; }";
    let (code, text) = outcome(&write(fields, &[("1 2 3", "111", "010"), ("1 2 3", "111", "001")]));
    assert!(code == 1 && text.contains("disagree"), "{text}");
}

#[test]
fn a_page_is_held_to_its_checksum() {
    let plain = WriterProperties::builder().set_dictionary_enabled(false);
    let file = write_with("required int32 a;", &[&[("7 8 9", "", "")]], plain);
    // The crate writes no checksums. So this adds one to the header, after the page's size.
    let (page, mut crc) = (b"\x07\0\0\0\x08\0\0\0\x09\0\0\0", flate2::Crc::new());
    crc.update(page);
    let with_checksum = |checksum: u32| {
        let zigzag = checksum << 1 ^ (checksum as i32 >> 31) as u32;
        let varint = [0, 7, 14, 21, 28]
            .map(|shift| (zigzag >> shift) as u8 & 0x7F | u8::from(shift < 28) << 7);
        let file =
            patched(&file, b"\x15\x18\x2c", &[b"\x15\x18\x15", &varint[..], b"\x1c"].concat());
        // The column's unpacked and packed sizes, each 6 bytes more.
        outcome(&patched(&file, b"\x16\x06\x16\x3a\x16\x3a", b"\x16\x06\x16\x46\x16\x46"))
    };
    assert_eq!(with_checksum(crc.sum()).0, 0);
    let (code, text) = with_checksum(crc.sum() ^ 1);
    assert!(code == 1 && text.contains("checksum"), "{text}");
}

#[test]
fn no_damage_causes_a_panic() {
    let (sandbox, mut state) = (Sandbox::with(&[]), 1u64);
    let mut below = |end: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % end
    };
    let files = orders_in_every_encoding();
    for number in 0..1200 {
        let mut file = files[number % files.len()].clone();
        for _ in 0..=below(3) {
            let (at, len) = (below(file.len() - 5), 1 + below(4));
            match below(3) {
                0 => file[at] ^= 1 << below(8),
                1 => file[at] = below(256) as u8,
                _ => file[at..at + len].fill(0xFF),
            }
        }
        sandbox.write(format!("{number}.parquet"), file);
    }
    let run = sandbox.jsonl(&[]);
    assert_eq!((run.results().len(), &*run.stderr), (1200, ""));
    assert!(run.stdout.matches("a damaged Parquet file").count() > 300);
}
