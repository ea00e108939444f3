//! One stored column of a row group, decoded a batch of rows at a time.
//!
//! Each entry has a definition level, which says how many of the optional and repeated fields above
//! it are there, and a repetition level, which says which list it continues. 0 starts a row. Only an
//! entry with the highest definition level has a value.

use std::io;
use std::ops::Range;

use parquet::basic::Type;
use parquet::column::page::PageReader;
use parquet::column::reader::ColumnReaderImpl;
use parquet::data_type::{
    BoolType, ByteArrayType, DataType, DoubleType, FixedLenByteArrayType, FloatType, Int32Type,
    Int64Type, Int96Type,
};
use parquet::errors::ParquetError;
use parquet::file::writer::SerializedColumnWriter;
use parquet::schema::types::ColumnDescPtr;

use super::errors::{ensure, guarded};
use super::values::{Meaning, Stored};
use crate::source::TypedCell;

pub(super) const WRONG_ROW_COUNT: &str = "its columns disagree on the number of rows";
pub(super) const OUT_OF_STEP: &str = "its columns disagree on the shape of a row";

pub(super) struct Leaf {
    values: Box<dyn Values>,
    meaning: Meaning,
    max_definition: i16,
    levels: Levels,
    /// The entries in the batch.
    len: usize,
    next: Position,
}

/// A kind of level that can only be 0 is left empty.
#[derive(Default)]
struct Levels {
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

#[derive(Clone, Copy, Default)]
struct Position {
    entry: usize,
    value: usize,
}

impl Leaf {
    pub(super) fn new(column: ColumnDescPtr, pages: Box<dyn PageReader>) -> io::Result<Leaf> {
        let (meaning, max_definition) = (Meaning::of(&column)?, column.max_def_level());
        let values = match column.physical_type() {
            Type::BOOLEAN => typed::<BoolType>(column, pages, |value| Stored::Boolean(*value)),
            Type::INT32 => typed::<Int32Type>(column, pages, |value| Stored::Int32(*value)),
            Type::INT64 => typed::<Int64Type>(column, pages, |value| Stored::Int64(*value)),
            Type::INT96 => typed::<Int96Type>(column, pages, |value| {
                Stored::Int96([0, 1, 2].map(|at| value.data()[at]))
            }),
            Type::FLOAT => typed::<FloatType>(column, pages, |value| Stored::Float(*value)),
            Type::DOUBLE => typed::<DoubleType>(column, pages, |value| Stored::Double(*value)),
            Type::BYTE_ARRAY => {
                typed::<ByteArrayType>(column, pages, |value| Stored::Bytes(value.data()))
            }
            Type::FIXED_LEN_BYTE_ARRAY => {
                typed::<FixedLenByteArrayType>(column, pages, |value| Stored::Bytes(value.data()))
            }
        };
        let (levels, next) = Default::default();
        Ok(Leaf { values, meaning, max_definition, levels, len: 0, next })
    }

    /// Decodes the next `rows`, which the column must have.
    pub(super) fn read(&mut self, rows: usize, are_last: bool) -> io::Result<()> {
        ensure(self.next.entry == self.len, OUT_OF_STEP)?;
        self.levels.definitions.clear();
        self.levels.repetitions.clear();
        // Asking for one more shows whether there are too many.
        let asked = rows + usize::from(are_last);
        let (found, len) = guarded(|| self.values.read(asked, &mut self.levels))?;
        (self.len, self.next) = (len, Position::default());
        ensure(found == rows, WRONG_ROW_COUNT)?;
        ensure(self.repetition() == 0, OUT_OF_STEP)
    }

    /// Of the next entry.
    pub(super) fn definition(&self) -> i16 {
        self.levels.definitions.get(self.next.entry).copied().unwrap_or(0)
    }

    /// Of the next entry. The batch's end is the start of a row.
    pub(super) fn repetition(&self) -> i16 {
        self.levels.repetitions.get(self.next.entry).copied().unwrap_or(0)
    }

    /// Passes the next entry, and gives the place of its value.
    #[inline]
    pub(super) fn advance(&mut self) -> Option<usize> {
        let value = (self.definition() == self.max_definition).then_some(self.next.value);
        self.next.entry += 1;
        self.next.value += usize::from(value.is_some());
        value
    }

    /// Takes the next entry. Its text may be written to `scratch`.
    #[inline]
    pub(super) fn take<'a>(&'a mut self, scratch: &'a mut String) -> io::Result<TypedCell<'a>> {
        match self.advance() {
            Some(value) => self.meaning.cell(self.values.get(value), scratch),
            None => Ok(TypedCell::NULL),
        }
    }

    /// By its place among those of the batch.
    pub(super) fn value(&self, at: usize) -> Stored<'_> {
        self.values.get(at)
    }

    pub(super) fn skip_rows(&mut self, rows: usize) {
        for _ in 0..rows {
            self.advance();
            while self.repetition() > 0 {
                self.advance();
            }
        }
    }

    pub(super) fn copy_rows(
        &mut self,
        rows: usize,
        to: &mut SerializedColumnWriter,
    ) -> io::Result<()> {
        let start = self.next;
        self.skip_rows(rows);
        guarded(|| self.values.write(start..self.next, &self.levels, to))
    }
}

/// The part of a leaf that depends on its stored type.
trait Values: Send {
    /// Replaces the values. Returns how many rows and how many entries there were.
    fn read(&mut self, rows: usize, levels: &mut Levels) -> Result<(usize, usize), ParquetError>;

    fn get(&self, at: usize) -> Stored<'_>;

    fn write(
        &self,
        part: Range<Position>,
        levels: &Levels,
        to: &mut SerializedColumnWriter,
    ) -> Result<(), ParquetError>;
}

struct Typed<T: DataType, F> {
    reader: ColumnReaderImpl<T>,
    values: Vec<T::T>,
    stored: F,
}

fn typed<T: DataType>(
    column: ColumnDescPtr,
    pages: Box<dyn PageReader>,
    stored: impl Fn(&T::T) -> Stored + Send + 'static,
) -> Box<dyn Values> {
    let reader = ColumnReaderImpl::<T>::new(column, pages);
    Box::new(Typed { reader, values: Vec::new(), stored })
}

impl<T: DataType, F: Fn(&T::T) -> Stored + Send> Values for Typed<T, F> {
    fn read(&mut self, rows: usize, levels: &mut Levels) -> Result<(usize, usize), ParquetError> {
        let Levels { definitions, repetitions } = levels;
        self.values.clear();
        let (rows, _, entries) = self.reader.read_records(
            rows,
            Some(definitions),
            Some(repetitions),
            &mut self.values,
        )?;
        Ok((rows, entries))
    }

    fn get(&self, at: usize) -> Stored<'_> {
        (self.stored)(&self.values[at])
    }

    fn write(
        &self,
        Range { start, end }: Range<Position>,
        levels: &Levels,
        to: &mut SerializedColumnWriter,
    ) -> Result<(), ParquetError> {
        let definitions = levels.definitions.get(start.entry..end.entry);
        let repetitions = levels.repetitions.get(start.entry..end.entry);
        let values = &self.values[start.value..end.value];
        to.typed::<T>().write_batch(values, definitions, repetitions).map(drop)
    }
}
