//! The text of cells: the table of shared strings, and strings within a sheet.

use std::borrow::Cow;
use std::io::{self, Read};

use super::usual;
use crate::source::limits::ContainerLimits;
use crate::source::workbook::lookups::SharedStrings;
use crate::source::workbook::xml::{XmlCursor, XmlNode, local_name};

pub(super) fn read_shared(
    part: &mut dyn Read,
    limits: &ContainerLimits,
) -> io::Result<SharedStrings> {
    let mut xml = XmlCursor::new(part);
    let (mut strings, mut item) = (SharedStrings::default(), String::new());
    xml.open_root("sst")?;
    while xml.depth() > 0 {
        let mut ahead = xml.ahead();
        if xml.depth() == 1
            && let Some(text) = usual::shared_string(&mut ahead)
        {
            strings.push(&unescape(text), limits)?;
            xml.pass_until(ahead.len());
        } else if matches!(xml.next()?, XmlNode::Open(tag) if local_name(&tag) == "si") {
            item.clear();
            read_rich_text(&mut xml, &mut item)?;
            strings.push(&unescape(&item), limits)?;
        }
    }
    xml.finish()?;
    Ok(strings)
}

/// Leaves an `<si>` or `<is>`, and appends the text of its runs without their phonetic readings.
pub(super) fn read_rich_text(xml: &mut XmlCursor, out: &mut String) -> io::Result<()> {
    let depth = xml.depth();
    while xml.depth() >= depth {
        let XmlNode::Open(tag) = xml.next()? else { continue };
        match local_name(&tag) {
            "t" => xml.read_text(out)?,
            "rPh" => xml.skip_element()?,
            _ => {}
        }
    }
    Ok(())
}

/// Decodes escapes such as `_x000D_`, each of which stands for a unit of UTF-16.
pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains("_x") {
        return text.into();
    }
    let mut units = Vec::new();
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        if let Some(unit) = escaped_unit(rest) {
            units.push(unit);
            rest = &rest["_x0000_".len()..];
        } else {
            units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
            rest = &rest[character.len_utf8()..];
        }
    }
    String::from_utf16_lossy(&units).into()
}

fn escaped_unit(text: &str) -> Option<u16> {
    let digits = text.strip_prefix("_x")?.get(..5)?.strip_suffix('_')?;
    if digits.starts_with('+') { None } else { u16::from_str_radix(digits, 16).ok() }
}
