//! Walks the elements of an XML part in bounded memory. A part that is cut off is an error.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesRef, BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::bounds::{MAX_DEPTH, MAX_NAME_BYTES, MAX_TOKEN_BYTES, MIB};
use super::errors::{self, damaged};

pub(super) enum XmlNode<'a> {
    Open(BytesStart<'a>),
    Close,
    Text(Cow<'a, str>),
    /// A comment or a declaration.
    Other,
}

pub(super) struct XmlCursor<'a> {
    reader: Reader<TokenGuard<'a>>,
    buffer: Vec<u8>,
    depth: usize,
    /// Whether the parser stands right after a tag, with nothing read ahead.
    is_after_tag: bool,
    /// Whether the last tag was one like `<a/>`, whose `Close` is still to come.
    is_in_empty: bool,
}

impl<'a> XmlCursor<'a> {
    pub(super) fn new(part: &'a mut dyn Read) -> XmlCursor<'a> {
        let bytes = BufReader::with_capacity(32 * 1024, part);
        let reader = Reader::from_reader(TokenGuard { bytes, token_len: 0, offset: 0 });
        XmlCursor { reader, buffer: Vec::new(), depth: 0, is_after_tag: false, is_in_empty: false }
    }

    /// How many elements are open.
    pub(super) fn depth(&self) -> usize {
        self.depth
    }

    /// How many bytes of the part have been parsed.
    pub(super) fn offset(&self) -> u64 {
        self.reader.get_ref().offset
    }

    /// The bytes that come next, as far as they are at hand. There are none unless a tag has just ended.
    #[inline]
    pub(super) fn ahead(&self) -> &[u8] {
        if self.is_after_tag { self.reader.get_ref().bytes.buffer() } else { &[] }
    }

    /// Passes over all but the last `left` bytes of [`XmlCursor::ahead`]. The parser never sees them,
    /// so they must be sound XML that leaves elements of the same names open.
    #[inline]
    pub(super) fn pass_until(&mut self, left: usize) {
        let len = self.ahead().len() - left;
        self.reader.get_mut().consume(len);
    }

    #[inline]
    pub(super) fn next(&mut self) -> io::Result<XmlNode<'_>> {
        if self.is_in_empty {
            (self.is_in_empty, self.is_after_tag) = (false, true);
            self.depth -= 1;
            return Ok(XmlNode::Close);
        }
        self.buffer.clear();
        self.reader.get_mut().token_len = 0;
        let event = self.reader.read_event_into(&mut self.buffer).map_err(from_xml)?;
        self.is_after_tag = matches!(event, Event::Start(_) | Event::End(_));
        self.is_in_empty = matches!(event, Event::Empty(_));
        Ok(match event {
            Event::Start(tag) | Event::Empty(tag) => {
                self.depth += 1;
                errors::check_count("levels of XML", self.depth, MAX_DEPTH)?;
                check_name(tag.name().as_ref())?;
                XmlNode::Open(tag)
            }
            Event::End(_) => {
                self.depth = self.depth.saturating_sub(1);
                XmlNode::Close
            }
            Event::Text(text) => XmlNode::Text(text.xml10_content()),
            Event::CData(text) => XmlNode::Text(text.xml10_content()),
            Event::GeneralRef(reference) => XmlNode::Text(resolve(&reference)?),
            Event::Eof => return Err(damaged("its XML is cut off")),
            _ => XmlNode::Other,
        })
    }

    /// Calls `visit` with each tag of the part, and the depth of its element: 1 for the root.
    pub(super) fn each_tag(
        mut self,
        mut visit: impl FnMut(&BytesStart, usize) -> io::Result<()>,
    ) -> io::Result<()> {
        loop {
            let depth = self.depth;
            match self.next()? {
                XmlNode::Open(tag) => visit(&tag, depth + 1)?,
                XmlNode::Close if depth == 1 => return self.finish(),
                _ => {}
            }
        }
    }

    /// Enters the root element, which must have this name.
    pub(super) fn open_root(&mut self, name: &str) -> io::Result<()> {
        loop {
            if let XmlNode::Open(tag) = self.next()? {
                if local_name(&tag) != name {
                    return Err(damaged(format!("a part does not start with <{name}>")));
                }
                return Ok(());
            }
        }
    }

    /// Leaves the element that was opened last.
    pub(super) fn skip_element(&mut self) -> io::Result<()> {
        let depth = self.depth;
        while self.depth >= depth {
            self.next()?;
        }
        Ok(())
    }

    /// Leaves the element that was opened last, and appends its text to `out`.
    pub(super) fn read_text(&mut self, out: &mut String) -> io::Result<()> {
        let depth = self.depth;
        while self.depth >= depth {
            if let XmlNode::Text(text) = self.next()? {
                errors::check_cell_len(out.len() + text.len())?;
                out.push_str(&text);
            }
        }
        Ok(())
    }

    /// Reads what follows the root element, because a part's checksum is compared at its end.
    pub(super) fn finish(mut self) -> io::Result<()> {
        io::copy(&mut self.reader.get_mut().bytes, &mut io::sink()).map(drop)
    }
}

/// The tag's name without its prefix.
#[inline]
pub(super) fn local_name<'a>(tag: &'a BytesStart) -> &'a str {
    tag.local_name().into_inner()
}

/// Calls `visit` with the name, without its prefix, of each attribute.
#[inline]
pub(super) fn each_attribute<'a>(
    tag: &'a BytesStart,
    mut visit: impl FnMut(&str, Attribute<'a>) -> io::Result<()>,
) -> io::Result<()> {
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(damaged)?;
        visit(attribute.key.local_name().into_inner(), attribute)?;
    }
    Ok(())
}

/// The value of the attribute with this name, whatever its prefix.
pub(super) fn attribute(tag: &BytesStart, name: &str) -> io::Result<Option<String>> {
    let mut found = None;
    each_attribute(tag, |key, attribute| {
        if key == name {
            found = Some(unescaped(&attribute)?.into_owned());
        }
        Ok(())
    })?;
    Ok(found)
}

/// An attribute that must be there, and that names a sheet or a part.
pub(super) fn name_attribute(tag: &BytesStart, name: &str) -> io::Result<String> {
    let Some(value) = attribute(tag, name)? else {
        return Err(damaged(format!("<{}> has no {name}", local_name(tag))));
    };
    check_name(&value)?;
    Ok(value)
}

pub(super) fn unescaped<'a>(attribute: &Attribute<'a>) -> io::Result<Cow<'a, str>> {
    attribute.normalized_value(XmlVersion::Implicit1_0).map_err(damaged)
}

/// A count or an index.
#[inline]
pub(super) fn whole_number(text: &str, what: &str) -> io::Result<u64> {
    text.trim_ascii().parse().map_err(|_| damaged(format!("{what} is {text:?}")))
}

#[inline]
fn check_name(name: &str) -> io::Result<()> {
    errors::check_count("bytes in a name", name.len(), MAX_NAME_BYTES)
}

fn resolve(reference: &BytesRef) -> io::Result<Cow<'static, str>> {
    let name: &str = reference;
    if let Some(text) = resolve_xml_entity(name) {
        return Ok(text.into());
    }
    match reference.resolve_char_ref().map_err(damaged)? {
        Some(character) => Ok(character.to_string().into()),
        None => Err(damaged(format!("its XML has the unknown entity &{name};"))),
    }
}

fn from_xml(error: quick_xml::Error) -> io::Error {
    match error {
        quick_xml::Error::Io(error) => errors::copy(&error),
        other => damaged(other),
    }
}

/// Stops the parser from gathering one endless tag or text in memory.
struct TokenGuard<'a> {
    bytes: BufReader<&'a mut dyn Read>,
    token_len: usize,
    offset: u64,
}

impl Read for TokenGuard<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.fill_buf()?.read(buffer)?;
        self.consume(len);
        Ok(len)
    }
}

impl BufRead for TokenGuard<'_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.token_len > MAX_TOKEN_BYTES {
            let most = MAX_TOKEN_BYTES / MIB;
            return Err(errors::too_large(format!("a tag or a text is longer than {most} MiB")));
        }
        self.bytes.fill_buf()
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.token_len += len;
        self.offset += len as u64;
        self.bytes.consume(len);
    }
}
