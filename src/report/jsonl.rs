//! JSON lines: the results as they are.

use std::io;

use super::{Format, Writer, escape};
use crate::result::{Dialect, FileResult, Summary};

pub(super) const FORMAT: Format = Format { name: "jsonl", start: |_| Box::<Jsonl>::default() };

const KEPT_DIALECTS: usize = 8;

#[derive(Default)]
struct Jsonl {
    /// Dialects that have been met, with their JSON.
    dialects: Vec<(Dialect, Vec<u8>)>,
}

impl Jsonl {
    /// Writes the same bytes as serde, but faster: serde escapes every key of every result, which
    /// takes a tenth of a run on small files.
    fn add_plain(&mut self, result: &FileResult, out: &mut Vec<u8>) -> io::Result<()> {
        out.extend(br#"{"type":"file","path":"#);
        escape::json(&result.path, out)?;
        out.extend(br#","status":"pass","rows":"#);
        serde_json::to_writer(&mut *out, &result.rows)?;
        out.extend(br#","columns":"#);
        serde_json::to_writer(&mut *out, &result.columns)?;
        out.extend(br#","violations":0,"warnings":0,"findings":[],"dialect":"#);
        self.add_dialect(&result.dialect, out)?;
        out.push(b'}');
        Ok(())
    }

    fn add_dialect(&mut self, dialect: &Dialect, out: &mut Vec<u8>) -> io::Result<()> {
        if let Some((_, json)) = self.dialects.iter().find(|(known, _)| known == dialect) {
            out.extend(json);
            return Ok(());
        }
        let start = out.len();
        escape::json(dialect, out)?;
        if self.dialects.len() < KEPT_DIALECTS {
            self.dialects.push((dialect.clone(), out[start..].to_vec()));
        }
        Ok(())
    }
}

impl Writer for Jsonl {
    fn add(&mut self, result: &FileResult, out: &mut Vec<u8>) -> io::Result<()> {
        if result.is_plain_pass() {
            self.add_plain(result, out)?;
        } else {
            escape::json(result, out)?;
        }
        out.push(b'\n');
        Ok(())
    }

    fn finish(&mut self, summary: &Summary, out: &mut Vec<u8>) -> io::Result<()> {
        escape::json(summary, out).map(|()| out.push(b'\n'))
    }
}

#[test]
fn a_plain_pass_is_written_as_serde_writes_it() {
    let mut writer = Jsonl::default();
    for text in ["1,2\n", "1;2\n", "1,2,3\n1,2,3\n", "1;2;3\n"] {
        let result = crate::Checker::new().check_reader(text, text.as_bytes()).unwrap();
        let mut line = Vec::new();
        writer.add(&result, &mut line).unwrap();
        assert!(result.is_plain_pass());
        assert_eq!(
            String::from_utf8(line).unwrap(),
            serde_json::to_string(&result).unwrap() + "\n"
        );
    }
}
