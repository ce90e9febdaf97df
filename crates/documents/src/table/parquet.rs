//! Parquet, a page of each column at a time.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytes::Bytes;
use parquet::basic::{ConvertedType, LogicalType, Repetition, TimeUnit, Type as Physical};
use parquet::errors::ParquetError;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::record::reader::TreeBuilder;
use parquet::record::{Field, Row};
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::{Columns, take_sample};
use crate::{Error, Options, Result, Sink, panics};

/// The footer takes about this many times its size once it is parsed.
const FOOTER_GROWTH: usize = 8;
/// A column holds its dictionary, two pages where rows straddle them, and one as it is stored.
const PAGES_HELD: usize = 4;
const ROWS_AT_ONCE: usize = 32;

/// A Parquet file. Its index is at its end, so it cannot be read as a stream.
pub enum Parquet {
    OnDisk(File),
    InMemory(Bytes),
}

/// The library takes each footer and each page in one piece, whatever its size. This refuses those that do not fit.
#[derive(Default)]
struct Gauge {
    memory: usize,
    /// How many times its size the next piece will take.
    growth: AtomicUsize,
    /// What a piece that was refused needs.
    needed: AtomicUsize,
}

struct Gauged(Parquet, Arc<Gauge>);

impl Length for Gauged {
    fn len(&self) -> u64 {
        match &self.0 {
            Parquet::OnDisk(file) => file.len(),
            Parquet::InMemory(bytes) => bytes.len() as u64,
        }
    }
}

impl ChunkReader for Gauged {
    type T = Box<dyn Read>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        Ok(match &self.0 {
            Parquet::OnDisk(file) => Box::new(file.get_read(start)?),
            Parquet::InMemory(bytes) => Box::new(bytes.get_read(start)?),
        })
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        let needed = length.saturating_mul(self.1.growth.load(Relaxed));
        if needed > self.1.memory && length as u64 <= self.len() {
            self.1.needed.store(needed, Relaxed);
            return Err(ParquetError::General(String::new()));
        }
        match &self.0 {
            Parquet::OnDisk(file) => file.get_bytes(start, length),
            Parquet::InMemory(bytes) => bytes.get_bytes(start, length),
        }
    }
}

impl From<ParquetError> for Error {
    fn from(error: ParquetError) -> Self {
        let cause = error.to_string();
        if cause.contains("encrypted footer") { Self::Encrypted } else { Self::damaged(cause) }
    }
}

/// The bytes of the file in which a row group lies.
fn extent(group: &RowGroupMetaData) -> Range<u64> {
    let start = group.columns().iter().map(|column| column.byte_range().0).min().unwrap_or(0);
    start..start.saturating_add(group.compressed_size() as u64)
}

/// The byte at which each row group starts, so that ranges for [`Parquet::read`] can be cut there.
pub fn row_group_starts(file: File, memory: usize) -> Result<Vec<u64>> {
    Parquet::OnDisk(file).open(memory, |file, _| {
        Ok(file.metadata().row_groups().iter().map(|group| extent(group).start).collect())
    })
}

/// Whether a column has one plain value a row. Bytes that are not marked as text are read only if they are `wanted`.
fn is_read(column: &Type, wanted: Option<&str>) -> bool {
    let info = column.get_basic_info();
    let is_bytes = || {
        matches!(column.get_physical_type(), Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY)
            && !matches!(
                info.converted_type(),
                ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::DECIMAL
            )
    };
    column.is_primitive()
        && info.repetition() != Repetition::REPEATED
        && !column.name().starts_with("__index_level_")
        && (!is_bytes() || column.name() == wanted.unwrap_or("text"))
}

/// A value as a CSV of the same table would have it.
fn cell(value: Field, column: &Type) -> String {
    let is_in_nanoseconds = || {
        let logical = column.get_basic_info().logical_type_ref();
        matches!(logical, Some(LogicalType::Timestamp(time)) if time.unit == TimeUnit::NANOS)
    };
    match value {
        Field::Null => String::new(),
        Field::Str(text) => text,
        Field::Bytes(bytes) => String::from_utf8_lossy(bytes.data()).into_owned(),
        // Whole numbers become floats in a frame that has gaps.
        Field::Double(number) if !number.is_nan() => number.to_string(),
        Field::Float(number) if !number.is_nan() => number.to_string(),
        Field::Double(_) | Field::Float(_) => String::new(),
        Field::Long(time) if is_in_nanoseconds() => {
            cell(Field::TimestampMicros(time.div_euclid(1000)), column)
        }
        Field::TimestampMillis(_) | Field::TimestampMicros(_) => {
            value.to_string().split('.').next().unwrap_or_default().trim_end_matches(" 00:00:00").to_owned()
        }
        other => other.to_string(),
    }
}

fn cells(row: Row, columns: &[TypePtr]) -> Vec<String> {
    row.into_columns().into_iter().zip(columns).map(|((_, value), column)| cell(value, column)).collect()
}

impl Parquet {
    fn open<T>(self, memory: usize, work: impl FnOnce(&dyn FileReader, &Gauge) -> Result<T>) -> Result<T> {
        let held = if let Self::InMemory(bytes) = &self { bytes.len() } else { 0 };
        let (memory, growth) = (memory.saturating_sub(held), FOOTER_GROWTH.into());
        let gauge = Arc::new(Gauge { memory, growth, ..Gauge::default() });
        let outcome =
            panics::contained(|| work(&SerializedFileReader::new(Gauged(self, gauge.clone()))?, &gauge));
        match gauge.needed.load(Relaxed) {
            0 => outcome,
            needed => Err(Error::Memory(held.saturating_add(needed))),
        }
    }

    /// Reads the row groups that start in `bytes`.
    pub fn read(self, bytes: Range<u64>, options: &Options, sink: &mut dyn Sink) -> Result<()> {
        self.open(options.memory, |file, gauge| {
            let (schema, groups) = (file.metadata().file_metadata().schema(), file.metadata().row_groups());
            let types: Vec<_> = schema
                .get_fields()
                .iter()
                .filter(|column| is_read(column, options.text_field))
                .cloned()
                .collect();
            let names: Vec<_> = types.iter().map(|column| column.name().to_owned()).collect();
            if names.is_empty() {
                return Err(Error::NoText("no column holds plain values"));
            }
            let projection = Type::group_type_builder(schema.name()).with_fields(types.clone()).build()?;
            let projection = Arc::new(SchemaDescriptor::new(Arc::new(projection)));
            let rows_of = |number: usize| -> Result<_> {
                let (packed, unpacked) = (groups[number].compressed_size(), groups[number].total_byte_size());
                let ratio = (unpacked.max(1) as usize).div_ceil(packed.max(1) as usize);
                gauge.growth.store(ratio.saturating_mul(PAGES_HELD - 1).saturating_add(1), Relaxed);
                let builder = TreeBuilder::new().with_batch_size(ROWS_AT_ONCE);
                let rows = builder.as_iter(projection.clone(), &*file.get_row_group(number)?)?;
                Ok(rows.map(|row| Ok::<_, Error>(cells(row?, &types))))
            };
            // Every range of the file must take the same column for its text.
            let Some(first) = groups.iter().position(|group| group.num_rows() > 0) else { return Ok(()) };
            let columns = Columns::new(names.clone(), &[], options.text_field).or_else(|_| {
                let mut rows = rows_of(first)?;
                Columns::new(names, &take_sample(|| rows.next().transpose())?, options.text_field)
            })?;
            for (number, group) in
                groups.iter().enumerate().filter(|(_, it)| bytes.contains(&extent(it).start))
            {
                sink.reaches(extent(group).end);
                let outcome = panics::contained(|| {
                    rows_of(number)?.try_for_each(|row| columns.write(row?.iter().map(String::as_str), sink))
                });
                match outcome {
                    Err(error @ Error::Damaged { .. }) if gauge.needed.load(Relaxed) == 0 => {
                        sink.fault(error.within(format!("row group {}", number + 1)))?
                    }
                    other => other?,
                }
            }
            Ok(())
        })
    }
}
