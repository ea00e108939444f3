//! Reads `.ods` (OpenDocument). All sheets are in the one part `content.xml`.

mod cells;
mod copies;

use std::collections::HashSet;
use std::io::{self, Read};
use std::ops::Range;

use super::bounds::MAX_SHEETS;
use super::errors::{self, damaged};
use super::load_once::LoadOnce;
use super::package::ZipPackage;
use super::rows::{RowWriter, SheetReader};
use super::xml::{XmlCursor, XmlNode, attribute, local_name, name_attribute};
use crate::source::limits::ContainerLimits;
use cells::TableScanner;
use copies::SheetCopies;

const CONTENT: &str = "content.xml";
const MANIFEST: &str = "META-INF/manifest.xml";

pub(super) struct OdsBook {
    package: ZipPackage,
    sheets: Vec<OdsSheet>,
    copies: LoadOnce<SheetCopies>,
}

struct OdsSheet {
    name: String,
    is_hidden: bool,
    is_empty: bool,
    /// Where it lies in the part, so that the sheets before it need not be parsed again.
    bytes: Range<u64>,
}

impl OdsBook {
    pub(super) fn open(package: ZipPackage, limits: &ContainerLimits) -> io::Result<OdsBook> {
        if package.has(MANIFEST) {
            package.each_tag(MANIFEST, &limits.cancel, |tag, _| match local_name(tag) {
                "encryption-data" => Err(errors::encrypted()),
                _ => Ok(()),
            })?;
        }
        let sheets = package.read_part(CONTENT, &limits.cancel, list_sheets)?;
        if sheets.is_empty() {
            return Err(errors::wrong_kind("an OpenDocument file that holds no sheets"));
        }
        Ok(OdsBook { package, sheets, copies: LoadOnce::new() })
    }
}

impl SheetReader for OdsBook {
    fn names(&self) -> Vec<(&str, bool)> {
        self.sheets.iter().map(|sheet| (sheet.name.as_str(), sheet.is_hidden)).collect()
    }

    fn is_empty(&self, sheet: usize, _: &ContainerLimits) -> io::Result<bool> {
        Ok(self.sheets[sheet].is_empty)
    }

    fn read(&self, sheet: usize, rows: &mut RowWriter, limits: &ContainerLimits) -> io::Result<()> {
        let mut read_table = |table: &mut dyn Read| {
            let mut xml = XmlCursor::new(table);
            xml.open_root("table")?;
            TableScanner::new(&mut xml).write_all(rows)
        };
        let bytes = &self.sheets[sheet].bytes;
        if copies::is_far(bytes) {
            let copies = self.copies.get(|| {
                let sheets = self.sheets.iter().map(|sheet| &sheet.bytes);
                let copy = |part: &mut dyn Read| SheetCopies::read(part, sheets, limits);
                self.package.read_part(CONTENT, &limits.cancel, copy)
            })?;
            if let Some(mut copy) = copies.open(sheet) {
                return read_table(&mut copy);
            }
        }
        self.package.read_part(CONTENT, &limits.cancel, |part| {
            io::copy(&mut part.take(bytes.start), &mut io::sink())?;
            read_table(part)
        })
    }
}

fn list_sheets(part: &mut dyn Read) -> io::Result<Vec<OdsSheet>> {
    let mut xml = XmlCursor::new(part);
    let mut sheets = Vec::new();
    let mut style = String::new();
    let mut hidden_styles = HashSet::new();
    xml.open_root("document-content")?;
    while xml.depth() > 0 {
        let (offset, depth) = (xml.offset(), xml.depth());
        let XmlNode::Open(tag) = xml.next()? else { continue };
        match (local_name(&tag), depth) {
            ("style", 2) => style = name_attribute(&tag, "name")?,
            ("table-properties", _) if attribute(&tag, "display")?.as_deref() == Some("false") => {
                hidden_styles.insert(style.clone());
            }
            ("text" | "presentation" | "drawing", 2) => xml.skip_element()?,
            ("table", 3) => {
                let name = name_attribute(&tag, "name")?;
                let style = attribute(&tag, "style-name")?;
                let is_hidden = style.is_some_and(|style| hidden_styles.contains(&style));
                let is_empty = TableScanner::new(&mut xml).holds_nothing()?;
                sheets.push(OdsSheet { name, is_hidden, is_empty, bytes: offset..xml.offset() });
            }
            ("table-row", 3) => return Err(damaged("a row lies outside its sheet")),
            _ => {}
        }
        errors::check_count("sheets", sheets.len().max(hidden_styles.len()), MAX_SHEETS)?;
    }
    xml.finish()?;
    Ok(sheets)
}
