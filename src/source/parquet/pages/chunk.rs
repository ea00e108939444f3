//! The pages of one column in one row group, read and unpacked. Other threads may do that ahead.
//!
//! What was done ahead, and any error that it met, waits until its page is asked for. So the outcome
//! does not depend on which thread was quicker.

use std::collections::VecDeque;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Take};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use parquet::basic::Compression;
use parquet::file::metadata::ColumnChunkMetaData;

use super::codecs;
use super::header::{Header, PageKind};
use super::spares::Spares;
use crate::source::parquet::errors::ensure;
use crate::source::parquet::footer;
use crate::source::shared_file::SharedFile;

/// Enough for most headers. What is larger is read past the buffer.
const BUFFER_BYTES: usize = 512;
/// Some writers miscount the unpacked size of a column, so a page may always claim this much.
const PLAUSIBLE_PAGE_BYTES: i64 = 16 << 20;
/// For the pages of one file that are unpacked before they are asked for.
const MAX_AHEAD_BYTES: u64 = 32 << 20;

/// The chunks of a file whose next pages could be unpacked now.
#[derive(Default)]
pub(crate) struct Backlog {
    chunks: Mutex<VecDeque<Weak<Mutex<Reader>>>>,
    held: AtomicU64,
    spares: Spares,
}

impl Backlog {
    /// Unpacks those pages, as far as there is room.
    pub(crate) fn work_off(self: &Arc<Self>) {
        let next = || lock(&self.chunks).pop_front();
        for reader in std::iter::from_fn(next).filter_map(|reader| reader.upgrade()) {
            // If it is in use, its page is already being unpacked.
            if let Ok(mut reader) = reader.try_lock() {
                reader.read_ahead(self);
            }
        }
    }

    fn lease(self: &Arc<Self>, bytes: u64) -> Option<Lease> {
        let is_free = self.held.fetch_add(bytes, Relaxed) + bytes <= MAX_AHEAD_BYTES;
        Some(Lease { backlog: Arc::clone(self), bytes }).filter(|_| is_free)
    }
}

/// A part of [`MAX_AHEAD_BYTES`].
struct Lease {
    backlog: Arc<Backlog>,
    bytes: u64,
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.backlog.held.fetch_sub(self.bytes, Relaxed);
    }
}

pub(super) struct Chunk {
    reader: Arc<Mutex<Reader>>,
    backlog: Option<Arc<Backlog>>,
    pub spares: Spares,
}

impl Chunk {
    pub(super) fn open(
        mut file: SharedFile,
        chunk: &ColumnChunkMetaData,
        backlog: Option<Arc<Backlog>>,
    ) -> io::Result<Chunk> {
        let place = footer::pages_of(chunk);
        file.seek(SeekFrom::Start(place.start))?;
        let spares = backlog.as_ref().map(|backlog| backlog.spares.clone()).unwrap_or_default();
        let reader = Reader {
            spares: spares.clone(),
            input: BufReader::with_capacity(BUFFER_BYTES, file).take(place.end - place.start),
            codec: chunk.compression(),
            max_unpacked_len: chunk.uncompressed_size().max(PLAUSIBLE_PAGE_BYTES),
            ahead: VecDeque::new(),
        };
        let chunk = Chunk { reader: Arc::new(Mutex::new(reader)), backlog, spares };
        chunk.join_backlog();
        Ok(chunk)
    }

    /// The next page. `spend` may refuse the bytes that it takes, before they are allocated.
    pub(super) fn next(
        &self,
        spend: impl FnOnce(u64) -> io::Result<()>,
    ) -> io::Result<(Header, Vec<u8>)> {
        let mut reader = lock(&self.reader);
        let Started { header, body } =
            reader.ahead.pop_front().unwrap_or_else(|| reader.start())?;
        spend(reader.size(&header))?;
        let body = body.map_or_else(|| reader.read_body(&header), |(body, _lease)| body)?;
        let is_drained = reader.ahead.is_empty();
        drop(reader);
        if is_drained {
            self.join_backlog();
        }
        Ok((header, body))
    }

    fn join_backlog(&self) {
        if let Some(backlog) = &self.backlog {
            lock(&backlog.chunks).push_back(Arc::downgrade(&self.reader));
        }
    }
}

struct Reader {
    input: Take<BufReader<SharedFile>>,
    codec: Compression,
    max_unpacked_len: i64,
    ahead: VecDeque<io::Result<Started>>,
    spares: Spares,
}

/// A page whose header has been read, and perhaps the rest.
struct Started {
    header: Header,
    body: Option<(io::Result<Vec<u8>>, Lease)>,
}

impl Reader {
    fn read_ahead(&mut self, backlog: &Arc<Backlog>) {
        while self.lacks_a_page() && self.input.limit() > 0 {
            let page = self.start().map(|Started { header, .. }| {
                let lease = backlog.lease(self.size(&header));
                Started { body: lease.map(|lease| (self.read_body(&header), lease)), header }
            });
            self.ahead.push_back(page);
        }
    }

    /// A dictionary is always asked for along with the page after it.
    fn lacks_a_page(&self) -> bool {
        match (self.ahead.front(), self.ahead.len()) {
            (Some(Ok(Started { header, body: Some((Ok(_), _)) })), 1) => {
                header.kind == PageKind::Dictionary
            }
            (first, _) => first.is_none(),
        }
    }

    fn start(&mut self) -> io::Result<Started> {
        let header = Header::read(&mut self.input)?;
        let fits = u64::from(header.packed_len) <= self.input.limit()
            && i64::from(header.unpacked_len) <= self.max_unpacked_len;
        ensure(fits, "a page is larger than its column")?;
        Ok(Started { header, body: None })
    }

    fn must_unpack(&self, header: &Header) -> bool {
        self.codec != Compression::UNCOMPRESSED && !header.is_stored_plainly && header.is_needed()
    }

    fn size(&self, header: &Header) -> u64 {
        let unpacked_len = if self.must_unpack(header) { header.unpacked_len } else { 0 };
        u64::from(header.packed_len) + u64::from(unpacked_len)
    }

    fn read_body(&mut self, header: &Header) -> io::Result<Vec<u8>> {
        let mut packed = self.spares.take(header.packed_len as usize)?;
        packed.resize(header.packed_len as usize, 0);
        self.input.read_exact(&mut packed)?;
        if let Some(checksum) = header.checksum {
            let mut crc = flate2::Crc::new();
            crc.update(&packed);
            ensure(crc.sum() == checksum, "a page does not match its checksum")?;
        }
        let plain_len = match header.kind {
            PageKind::DataV2 if header.is_needed() => {
                header.repetitions_len + header.definitions_len
            }
            _ => 0,
        };
        let fits = plain_len <= header.packed_len.min(header.unpacked_len);
        ensure(fits, "a page's levels are longer than the page")?;
        if !self.must_unpack(header) {
            return Ok(packed);
        }
        let mut page = self.spares.take(header.unpacked_len as usize)?;
        let (levels, values) = packed.split_at(plain_len as usize);
        page.extend(levels);
        let len = (header.unpacked_len - plain_len) as usize;
        let is_whole = len == 0 || codecs::unpack(self.codec, values, &mut page, len);
        ensure(is_whole, "a page cannot be decompressed")?;
        self.spares.give(packed);
        Ok(page)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
