//! What is worked out once for each way in which a column is read.

use std::sync::{Arc, Mutex, PoisonError};

/// All threads share it. A list is enough, since there are seldom more than two keys.
pub(crate) struct Cache<K, V>(Mutex<Vec<(K, Arc<V>)>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Cache<K, V> {
        Cache(Mutex::default())
    }
}

impl<K: Clone + PartialEq, V> Cache<K, V> {
    pub(crate) fn get(&self, key: &K, make: impl FnOnce() -> V) -> Arc<V> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, value)) = entries.iter().find(|(known, _)| known == key) {
            return Arc::clone(value);
        }
        let value = Arc::new(make());
        entries.push((key.clone(), Arc::clone(&value)));
        value
    }
}
