//! Asks the system for memory in ways that fail with an error, where Rust's usual ways abort.

use std::collections::TryReserveError;
use std::hint::black_box;

/// Less than this is not worth asking about.
const SMALL_BYTES: usize = 1 << 20;
/// What the rest of the check may need, up to its report.
const SPARE_BYTES: usize = 16 << 20;

/// Makes room for `count` more items.
pub(super) fn reserve<T>(items: &mut Vec<T>, count: usize) -> Result<(), TryReserveError> {
    if items.capacity() - items.len() >= count {
        return Ok(());
    }
    items.try_reserve(count)?;
    expect(items.capacity() * size_of::<T>(), 0)
}

/// For what allocates on its own, and holds `held` bytes: whether it could have `wanted` more.
pub(super) fn expect(held: usize, wanted: usize) -> Result<(), TryReserveError> {
    if held < SMALL_BYTES {
        return Ok(());
    }
    // The memory is never touched, so this takes microseconds.
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(wanted.saturating_add(SPARE_BYTES))?;
    black_box(room);
    Ok(())
}
