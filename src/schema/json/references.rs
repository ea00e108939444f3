//! Finds what a `$ref` means within its own document. Nothing is ever fetched.

use std::collections::HashMap;

use crate::document::{Data, Mistake, Node};

/// Keywords whose values are data, in which `$id` means nothing.
const DATA: [&str; 4] = ["enum", "const", "default", "examples"];
/// Keywords whose values map names to schemas.
const MAPS: [&str; 6] =
    ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];

#[derive(Default)]
pub(super) struct References<'a> {
    /// The root, and the schemas that have an `$id` or an anchor, by their addresses.
    targets: HashMap<String, &'a Node>,
    /// For the value of each `$ref`, the address that it is relative to.
    bases: HashMap<*const Node, String>,
}

impl<'a> References<'a> {
    pub(super) fn new(root: &'a Node) -> References<'a> {
        let mut references = References::default();
        references.targets.insert(String::new(), root);
        references.index(root, "");
        references
    }

    fn index(&mut self, node: &'a Node, base: &str) {
        if let Data::List(items) = &node.data {
            return items.iter().for_each(|item| self.index(item, base));
        }
        let text = |key: &str| node.get(key)?.text().ok();
        let (address, fragment) = split(text("$id").unwrap_or(""));
        let base = join(base, address);
        if !address.is_empty() {
            self.targets.entry(base.clone()).or_insert(node);
        }
        for anchor in [Some(fragment), text("$anchor"), text("$dynamicAnchor")] {
            if let Some(anchor) = anchor.filter(|anchor| !anchor.is_empty()) {
                self.targets.entry(format!("{base}#{anchor}")).or_insert(node);
            }
        }
        for (key, value) in node.entries().unwrap_or_default() {
            match key.text().unwrap_or("") {
                "$ref" => drop(self.bases.insert(value, base.clone())),
                key if DATA.contains(&key) => {}
                key if MAPS.contains(&key) => {
                    let schemas = value.entries().unwrap_or_default();
                    schemas.iter().for_each(|(_, schema)| self.index(schema, &base));
                }
                _ => self.index(value, &base),
            }
        }
    }

    /// `None` if it leads into another document.
    pub(super) fn follow(&self, reference: &Node) -> Result<Option<&'a Node>, Mistake> {
        let (address, fragment) = split(reference.text()?);
        let base = self.bases.get(&std::ptr::from_ref(reference));
        let address = join(base.map_or("", String::as_str), address);
        let Some(&resource) = self.targets.get(&address) else { return Ok(None) };
        let fragment = percent_decoded(fragment);
        let target = if fragment.is_empty() || fragment.starts_with('/') {
            fragment.split('/').skip(1).try_fold(resource, step)
        } else {
            self.targets.get(&format!("{address}#{fragment}")).copied()
        };
        target.map(Some).ok_or_else(|| reference.mistake("this `$ref` leads nowhere"))
    }
}

/// One step of a JSON Pointer.
fn step<'a>(node: &'a Node, token: &str) -> Option<&'a Node> {
    match &node.data {
        Data::List(items) => items.get(token.parse::<usize>().ok()?),
        _ => node.get(&token.replace("~1", "/").replace("~0", "~")),
    }
}

fn split(uri: &str) -> (&str, &str) {
    uri.split_once('#').unwrap_or((uri, ""))
}

fn join(base: &str, address: &str) -> String {
    if address.is_empty() {
        return base.into();
    } else if address.contains(':') {
        return address.into();
    }
    let mut segments = Vec::from_iter(base.split('/'));
    segments.pop();
    // The scheme, an empty segment and the host.
    let origin = if base.contains("://") { 3 } else { 0 };
    if address.starts_with('/') {
        segments.truncate(origin);
    }
    for segment in address.split('/') {
        match segment {
            "" | "." => {}
            ".." if segments.len() > origin => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or(""));
    for piece in pieces {
        match piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([&[byte], &piece.as_bytes()[2..]].concat()),
            None => bytes.extend([b"%", piece.as_bytes()].concat()),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}
