//! The markers that stand for "no value".

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Missing {
    markers: Vec<String>,
    /// Bit `n` is set if some marker has `n` bytes; bit 63 stands for all longer ones too.
    pub(crate) lengths: u64,
    /// Whether some marker may be a number.
    pub(crate) has_digits: bool,
}

impl Missing {
    pub(crate) const NONE: Missing = Missing { markers: Vec::new(), lengths: 0, has_digits: false };

    pub(crate) fn new(markers: Vec<String>) -> Missing {
        Missing {
            lengths: markers.iter().fold(0, |lengths, marker| lengths | 1 << marker.len().min(63)),
            has_digits: markers.iter().any(|marker| marker.contains(|c: char| c.is_ascii_digit())),
            markers,
        }
    }

    pub(crate) fn extend(&mut self, more: impl IntoIterator<Item = String>) {
        *self = Missing::new(self.markers.drain(..).chain(more).collect());
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.markers.iter().map(String::as_str)
    }

    pub(crate) fn with(&self, other: &Missing) -> Missing {
        Missing::new([&self.markers[..], &other.markers].concat())
    }

    /// Whether `text` is spelled as one of the markers.
    #[inline]
    pub(crate) fn contains(&self, text: &[u8]) -> bool {
        self.lengths >> text.len().min(63) & 1 == 1
            && self.markers.iter().any(|marker| marker.as_bytes() == text)
    }
}

impl Default for Missing {
    fn default() -> Missing {
        Missing::new(vec![String::new()])
    }
}
