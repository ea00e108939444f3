//! Files that are not UTF-8.
