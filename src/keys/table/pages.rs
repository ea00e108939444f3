//! Zeroed memory for a table that is read at random places.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

const HUGE_PAGE_BYTES: usize = 2 << 20;

/// A large one asks for huge pages. With small pages, nearly every look-up would wait for the
/// page table before it waits for its bucket.
#[derive(Debug)]
pub(super) enum Pages<T> {
    Small(Vec<T>),
    /// An anonymous mapping, so no other process can change it.
    Huge(MmapMut),
}

impl<T: Pod> Pages<T> {
    pub(super) fn zeroed(len: usize) -> Pages<T> {
        let bytes = len * size_of::<T>();
        if bytes >= HUGE_PAGE_BYTES
            && let Ok(map) = MmapMut::map_anon(bytes)
        {
            // If the system declines, the pages are only small.
            #[cfg(target_os = "linux")]
            let _ = map.advise(memmap2::Advice::HugePage);
            return Pages::Huge(map);
        }
        Pages::Small(vec![T::zeroed(); len])
    }
}

impl<T: Pod> Clone for Pages<T> {
    fn clone(&self) -> Pages<T> {
        Pages::Small(self.to_vec())
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Pages<T> {
        Pages::Small(Vec::new())
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match self {
            Pages::Small(items) => items,
            Pages::Huge(map) => bytemuck::cast_slice(map),
        }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Pages::Small(items) => items,
            Pages::Huge(map) => bytemuck::cast_slice_mut(map),
        }
    }
}
