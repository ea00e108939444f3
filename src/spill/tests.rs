use std::collections::HashMap;

use proptest::collection::vec;
use proptest::prelude::*;

use super::*;
use crate::cancel::Cancel;
use crate::testing::seeded;

/// Short keys that repeat, and long ones that differ only after their first bytes.
const KEY: &str = "(a{12}|a{300})?[\\x00ab]{0,3}";

fn disk(buffer_bytes: usize) -> Disk {
    Disk::new(buffer_bytes, true, &Cancel::new())
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_sorter_agrees_with_a_stable_sort(
        keys in vec(KEY, 0..300),
        spills_at in 0..400_usize,
        buffer_bytes in 1..3000_usize,
    ) {
        let (disk, mut sorter) = (disk(buffer_bytes), Sorter::default());
        for (at, key) in keys.iter().enumerate() {
            if at == spills_at {
                sorter.spill(&disk);
            }
            sorter.push(key.as_bytes(), &at.to_le_bytes());
        }
        let mut expected = Vec::from_iter(keys.iter().zip(0_usize..));
        expected.sort();
        let mut sorted = sorter.sorted();
        for (key, at) in expected {
            let record = sorted.next().unwrap();
            prop_assert_eq!((record.key, record.note), (key.as_bytes(), &at.to_le_bytes()[..]));
        }
        prop_assert!(sorted.next().is_none() && disk.check().is_ok());
    }

    #[test]
    fn a_recall_agrees_with_a_hash_table(
        steps in vec((KEY, any::<bool>()), 0..300),
        buffer_bytes in 1..3000_usize,
    ) {
        let (mut recall, mut table, mut expected) =
            (Recall::on(&disk(buffer_bytes)), HashMap::new(), Vec::new());
        for (at, (key, asks)) in steps.iter().enumerate() {
            let before = table.insert(key, at);
            if *asks {
                recall.ask(key.as_bytes(), &at);
                expected.push(before);
            } else {
                recall.tell(key.as_bytes(), &at);
            }
        }
        recall.answer(keep_last);
        for before in expected {
            prop_assert_eq!(recall.next().map(decode), before);
        }
    }

    #[test]
    fn a_dictionary_agrees_with_a_hash_table(
        keys in vec("[a-z]{1,2}", 0..300),
        asked in vec("[a-z]{1,2}", 0..60),
        buffer_bytes in 1..30_000_usize,
    ) {
        let disk = disk(buffer_bytes);
        let (mut notes, mut recall) = (ByKey::on(&disk), Recall::on(&disk));
        keys.iter().enumerate().for_each(|(at, key)| notes.push(key.as_bytes(), &at));
        asked.iter().for_each(|key| recall.ask(key.as_bytes(), &()));
        recall.look_up(&notes.into_dictionary(keep_first, |_| {}));
        for key in &asked {
            prop_assert_eq!(recall.next().map(decode), keys.iter().position(|own| own == key));
        }
    }
}

#[test]
fn a_disk_that_fails_also_fails_those_that_look_up_its_keys() {
    let (cancel, own) = (Cancel::new(), disk(100));
    let mut notes = ByKey::on(&Disk::new(100, false, &cancel));
    notes.push(b"key", &1);
    let (dictionary, mut recall) = (notes.into_dictionary(keep_first, |_| {}), Recall::on(&own));
    cancel.cancel();
    recall.ask(b"key", &());
    recall.look_up(&dictionary);
    assert!(recall.next().is_none() && own.check().is_err());
}
