//! The size and the hash that a descriptor may state for a file.

use std::io::{self, Read};
use std::path::PathBuf;

use sha2::digest::DynDigest;

use super::Opener;
use crate::cancel::Cancel;
use crate::progress::Progress;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Algorithm {
    Md5,
    Sha1,
    Sha256,
    Sha384,
    Sha512,
}

pub(crate) struct Digest {
    pub bytes: u64,
    /// In lower-case hex. Empty if none was asked for.
    pub hash: String,
}

impl Algorithm {
    pub(crate) fn parse(name: &str) -> Option<Algorithm> {
        Some(match name.to_lowercase().replace('-', "").as_str() {
            "md5" => Algorithm::Md5,
            "sha1" => Algorithm::Sha1,
            "sha256" => Algorithm::Sha256,
            "sha384" => Algorithm::Sha384,
            "sha512" => Algorithm::Sha512,
            _ => return None,
        })
    }

    fn start(self) -> Box<dyn DynDigest> {
        match self {
            Algorithm::Md5 => Box::<md5::Md5>::default(),
            Algorithm::Sha1 => Box::<sha1::Sha1>::default(),
            Algorithm::Sha256 => Box::<sha2::Sha256>::default(),
            Algorithm::Sha384 => Box::<sha2::Sha384>::default(),
            Algorithm::Sha512 => Box::<sha2::Sha512>::default(),
        }
    }
}

impl Digest {
    /// Of the files one after another.
    pub(crate) fn of(
        paths: &[PathBuf],
        algorithm: Option<Algorithm>,
        cancel: &Cancel,
    ) -> io::Result<Digest> {
        let Some(mut hasher) = algorithm.map(Algorithm::start) else {
            let bytes =
                paths.iter().map(|path| Ok(path.metadata()?.len())).sum::<io::Result<u64>>()?;
            return Ok(Digest { bytes, hash: String::new() });
        };
        let (mut bytes, mut buffer) = (0, vec![0; 64 << 10]);
        let progress = Progress::default();
        for path in paths {
            let mut file = Opener::default().open(path, &progress)?;
            while let len @ 1.. = file.read(&mut buffer)? {
                cancel.check_io()?;
                hasher.update(&buffer[..len]);
                bytes += len as u64;
            }
        }
        let hash = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Digest { bytes, hash })
    }
}
