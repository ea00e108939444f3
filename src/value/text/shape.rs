//! The shapes of codes. `AB-120` has the mask `AA-999`, and the outline `A-9`.

use std::collections::BTreeMap;

pub(crate) const DIGIT: u8 = b'9';
pub(crate) const CAPITAL: u8 = b'A';
pub(crate) const SMALL_LETTER: u8 = b'a';

/// What stands for a byte in a mask. A sign stands for itself.
pub(crate) fn class_of(byte: u8) -> u8 {
    match byte {
        b'0'..=b'9' => DIGIT,
        b'A'..=b'Z' => CAPITAL,
        b'a'..=b'z' => SMALL_LETTER,
        sign => sign,
    }
}

/// The runs of like characters: `AB`, `-` and `120`.
pub(crate) fn runs(code: &[u8]) -> impl Iterator<Item = &[u8]> {
    code.chunk_by(|&a, &b| class_of(a) == class_of(b))
}

/// The class of each run, of a code or of its mask.
pub(crate) fn outline(code: &[u8]) -> Vec<u8> {
    runs(code).map(|run| class_of(run[0])).collect()
}

/// Sorts items by the masks of their codes. `class_of` is usually the function of that name.
pub(crate) fn by_mask<T>(
    items: impl IntoIterator<Item = T>,
    code_of: impl Fn(&T) -> &[u8],
    class_of: impl Fn(u8) -> u8,
) -> BTreeMap<Vec<u8>, Vec<T>> {
    let mut groups = foldhash::HashMap::<Vec<u8>, Vec<T>>::default();
    let mut mask = Vec::new();
    for item in items {
        mask.clear();
        mask.extend(code_of(&item).iter().map(|&byte| class_of(byte)));
        if let Some(group) = groups.get_mut(&mask) {
            group.push(item);
        } else {
            groups.insert(mask.clone(), vec![item]);
        }
    }
    groups.into_iter().collect()
}
