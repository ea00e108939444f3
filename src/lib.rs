//! Validate CSV and TSV grids.

#[cfg(test)]
mod testing;
mod read;
mod value;
