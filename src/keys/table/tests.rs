use std::collections::HashMap;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::testing::seeded;

fn list_of(keys: &[Vec<u8>]) -> KeyList {
    let mut list = KeyList::default();
    list.fill(|list| keys.iter().for_each(|key| list.push(key)));
    list
}

/// Holds a table that is given `keys`, with the hashes in `list`, to a `HashMap`.
fn compare(keys: &[Vec<u8>], list: &KeyList) {
    let (mut table, mut plain) = (KeyTable::default(), HashMap::new());
    table.find_each(list, |_, known| assert_eq!(known, None));
    table.add_each(list, |at, known| {
        assert_eq!(known, plain.get(&keys[at]).copied());
        let next = plain.len();
        plain.entry(&keys[at]).or_insert(next);
    });
    let mut found = Vec::new();
    table.find_each(list, |_, known| found.push(known));
    assert_eq!(found, Vec::from_iter(keys.iter().map(|key| Some(plain[key]))));
}

proptest! {
    #![proptest_config(seeded(100))]

    /// The masks crowd the hashes at either end of the table, and make many of them equal.
    #[test]
    fn keys_are_numbered_whatever_their_hashes(
        keys in vec(vec(0..6_u8, 0..5), 0..400),
        kept in prop::sample::select(&[0, 0xFF, 0xF000_0000, 0x3FFF_FFFF, u32::MAX][..]),
        set in prop::sample::select(&[0, 0xC000_0000, u32::MAX][..]),
    ) {
        let mut list = list_of(&keys);
        list.hashes = keys.iter().map(|key| crate::hash::stable(key) as u32 & kept | set | 1).collect();
        compare(&keys, &list);
    }
}

#[test]
fn a_table_beyond_the_cache_finds_its_keys() {
    let keys = Vec::from_iter((0..130_000_u32).map(|at| (at % 120_000).to_le_bytes().to_vec()));
    compare(&keys, &list_of(&keys));
}

#[test]
fn a_cleared_table_starts_again() {
    let mut table = KeyTable::default();
    table.add_each(&list_of(&[b"a".into(), b"bc".into()]), |_, _| {});
    assert_eq!(table.find(b"bc"), Some(1));
    table.clear();
    assert_eq!(
        [table.find_or_add(b"bc"), table.find(b"bc"), table.find(b"a")],
        [None, Some(0), None]
    );
}

#[test]
fn every_byte_of_a_key_is_compared() {
    for len in 0..20 {
        let key = vec![0; len];
        assert!(are_equal(&key, &key) && !are_equal(&key, &vec![0; len + 1]));
        for at in 0..len {
            let mut other = key.clone();
            other[at] = 1;
            assert!(!are_equal(&key, &other), "{at} of {len}");
        }
    }
}

/// Some records are larger than a chunk, and all keys have the same few hashes.
#[test]
fn records_come_back_with_their_numbers_and_bytes() {
    let keys = Vec::from_iter((0..3000_u32).map(|at| (at % 2500).to_string().into_bytes()));
    let bytes = |at: usize| vec![at as u8; if at % 1000 == 7 { 5 << 20 } else { at % 50 }];
    let (mut table, mut list) = (RecordTable::default(), list_of(&keys));
    list.hashes.iter_mut().for_each(|hash| *hash = *hash & 0xFF00_0000 | 1);
    table.find_each(&list, |_, record| assert!(record.is_none()));
    let added = table.add(&list, |at, record| record.extend(bytes(at)));
    table.find_each(&list, |at, record| {
        assert_eq!([added[at].number, record.unwrap().number], [at as u32 % 2500; 2]);
        assert!(table.bytes(record.unwrap()).starts_with(&bytes(at % 2500)));
    });
    table.find_each(&list_of(&[b"2500".into()]), |_, record| assert!(record.is_none()));
}

proptest! {
    #![proptest_config(seeded(100))]

    /// Some texts differ only in the zeros at their ends, or only in their sixteenth byte.
    #[test]
    fn texts_are_numbered_whatever_follows_them(
        texts in vec("(a{13})?[a\\x00]{0,4}", 0..300),
        padding in vec(any::<u8>(), 0..20),
    ) {
        let padded = |text: &String| [text.as_bytes(), &padding].concat();
        let (mut list, mut table) = (TextList::default(), TextTable::default());
        texts.iter().for_each(|text| list.push(&padded(text), text.len()));
        let (mut numbers, mut plain) = (Vec::new(), HashMap::new());
        table.add_all(&list, &mut numbers);
        for (at, text) in texts.iter().enumerate() {
            let (number, next) = (numbers[at].map(|number| number as usize), plain.len());
            prop_assert_eq!(number, (!text.is_empty()).then(|| *plain.entry(text).or_insert(next)));
            prop_assert_eq!(table.find(text.as_bytes(), text.len()), number);
            prop_assert!(number.is_none_or(|number| table.text(number) == text.as_bytes()));
        }
    }
}
