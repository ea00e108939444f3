//! Unpacks a page, and never to more than the room that it is given.

use std::io::{Cursor, Read};

use parquet::basic::Compression;

const BROTLI_BUFFER_BYTES: usize = 32 << 10;

/// Returns whether `packed` adds exactly `len` bytes to `page`, which has room for them.
pub(super) fn unpack(codec: Compression, packed: &[u8], page: &mut Vec<u8>, len: usize) -> bool {
    let start = page.len();
    // The usual codec can write to memory that has not been zeroed.
    if let Compression::ZSTD(_) = codec {
        let mut end = Cursor::new(page);
        end.set_position(start as u64);
        return zstd::zstd_safe::decompress(&mut end, packed) == Ok(len);
    }
    page.resize(start + len, 0);
    let out = &mut page[start..];
    match codec {
        Compression::SNAPPY => snap::raw::Decoder::new().decompress(packed, out) == Ok(len),
        Compression::GZIP(_) => fills(flate2::bufread::MultiGzDecoder::new(packed), out),
        Compression::BROTLI(_) => {
            fills(brotli::Decompressor::new(packed, BROTLI_BUFFER_BYTES), out)
        }
        Compression::LZ4_RAW => lz4_block(packed, out),
        // Writers have meant three things by this one.
        Compression::LZ4 => {
            lz4_hadoop(packed, out).is_some()
                || fills(lz4_flex::frame::FrameDecoder::new(packed), out)
                || lz4_block(packed, out)
        }
        Compression::ZSTD(_) | Compression::UNCOMPRESSED | Compression::LZO => false,
    }
}

fn fills(mut decoder: impl Read, out: &mut [u8]) -> bool {
    decoder.read_exact(out).is_ok() && decoder.read(&mut [0]).is_ok_and(|len| len == 0)
}

fn lz4_block(packed: &[u8], out: &mut [u8]) -> bool {
    lz4_flex::block::decompress_into(packed, out).is_ok_and(|len| len == out.len())
}

/// Blocks, each after its unpacked and its packed size.
fn lz4_hadoop(mut packed: &[u8], mut out: &mut [u8]) -> Option<()> {
    while !packed.is_empty() {
        let mut size =
            || Some(u32::from_be_bytes(packed.split_off(..4)?.try_into().ok()?) as usize);
        let (unpacked_len, packed_len) = (size()?, size()?);
        if !lz4_block(packed.split_off(..packed_len)?, out.split_off_mut(..unpacked_len)?) {
            return None;
        }
    }
    out.is_empty().then_some(())
}
