//! Reads the number format of each cell style.

use std::io::{self, Read};

use quick_xml::events::BytesStart;

use crate::source::workbook::lookups::{NumberFormat, StyleList};
use crate::source::workbook::xml::{XmlCursor, attribute, local_name, whole_number};

/// One entry for each style, in the order by which cells refer to them.
pub(super) fn read(part: &mut dyn Read) -> io::Result<Vec<NumberFormat>> {
    let mut styles = StyleList::default();
    let mut section = String::new();
    XmlCursor::new(part).each_tag(|tag, depth| {
        match (section.as_str(), local_name(tag)) {
            (_, name) if depth == 2 => section = name.to_owned(),
            ("numFmts", "numFmt") => {
                let code = attribute(tag, "formatCode")?.unwrap_or_default();
                styles.add_format(format_id(tag)?, &code)?;
            }
            ("cellXfs", "xf") => styles.add_style(format_id(tag)?)?,
            _ => {}
        }
        Ok(())
    })?;
    Ok(styles.finish())
}

fn format_id(tag: &BytesStart) -> io::Result<u64> {
    match attribute(tag, "numFmtId")? {
        Some(id) => whole_number(&id, "the id of a number format"),
        None => Ok(0),
    }
}
