//! The memory of pages that are done with, for the next pages. An allocator hands such large pieces
//! back to the system, which must then clear them again.

use std::io;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;

use crate::source::parquet::errors::too_large;

const KEPT_BYTES: RangeInclusive<usize> = 64 << 10..=2 << 20;
const MOST_KEPT: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Spares(Arc<Mutex<Vec<Vec<u8>>>>);

impl Spares {
    /// An empty page with room for `len` bytes, and for at most twice as many.
    pub(super) fn take(&self, len: usize) -> io::Result<Vec<u8>> {
        let mut spares = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let fitting = spares.iter().rposition(|spare| (len..2 * len).contains(&spare.capacity()));
        let mut page = fitting.map(|at| spares.remove(at)).unwrap_or_default();
        page.clear();
        page.try_reserve_exact(len).map_err(|_| too_large("a page does not fit in memory"))?;
        Ok(page)
    }

    pub(super) fn give(&self, page: Vec<u8>) {
        if KEPT_BYTES.contains(&page.capacity()) {
            let mut spares = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if spares.len() == MOST_KEPT {
                spares.remove(0);
            }
            spares.push(page);
        }
    }

    /// The page is given back when the last part of it is dropped.
    pub(super) fn lend(&self, page: Vec<u8>) -> Bytes {
        Bytes::from_owner(Lent { page, spares: self.clone() })
    }
}

struct Lent {
    page: Vec<u8>,
    spares: Spares,
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        &self.page
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        self.spares.give(std::mem::take(&mut self.page));
    }
}
