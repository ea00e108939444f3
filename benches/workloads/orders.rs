//! One typed table, in each format that is timed.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use jiff::ToSpan;
use jiff::civil::{Date, date};
use parquet::basic::{Compression, ZstdLevel};
use parquet::data_type::{ByteArrayType, DataType, DoubleType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use rust_xlsxwriter::{Format, Workbook, XlsxError};

use crate::generate::Random;

const HEADER: &str = "id,day,sku,status,quantity,price,remark";

/// Three in ten need quotes, and one runs over two lines.
const REMARKS: [&str; 10] = [
    "ok",
    "side entrance please",
    "près de la gare",
    "heavy, needs two people",
    "no invoice",
    "after five",
    "the \"large\" box",
    "replacement part",
    "sample",
    "dock 2\nask for keys",
];

const PARQUET_SCHEMA: &str = "message orders {
    optional int64 id;
    optional int32 day (DATE);
    optional binary sku (STRING);
    optional binary status (STRING);
    optional int64 quantity;
    optional double price;
    optional binary remark (STRING);
}";
const ROWS_A_GROUP: usize = 100_000;
const ROWS_A_DELIVERY: usize = 200;

pub struct Order {
    id: u64,
    day: Date,
    sku: String,
    status: &'static str,
    quantity: u64,
    cents: u64,
    remark: &'static str,
}

impl Order {
    fn price(&self) -> f64 {
        self.cents as f64 / 100.0
    }

    fn days_since(&self, epoch: Date) -> i32 {
        (self.day - epoch).get_days()
    }
}

/// The one violation is the last quantity, which is 0.
pub fn rows(count: u64, random: &mut Random) -> impl Iterator<Item = Order> {
    (1..=count).map(move |id| {
        let day = date(2020, 1, 1) + (random.below(1800) as i64).days();
        let code: String = (0..3).map(|_| char::from(b'A' + random.below(26) as u8)).collect();
        Order {
            id,
            day,
            sku: format!("{code}-{:05}", random.below(100_000)),
            status: random.pick(&["new", "paid", "shipped", "returned"]),
            quantity: if id == count { 0 } else { 1 + random.below(500) },
            cents: random.below(1_000_000),
            remark: random.pick(&REMARKS),
        }
    })
}

pub fn csv(out: &mut impl Write, orders: impl Iterator<Item = Order>) -> io::Result<u64> {
    writeln!(out, "{HEADER}")?;
    for Order { id, day, sku, status, quantity, cents, remark } in orders {
        write!(out, "{id},{day},{sku},{status},{quantity},{}.{:02},", cents / 100, cents % 100)?;
        if remark.contains([',', '"', '\n']) {
            writeln!(out, "\"{}\"", remark.replace('"', "\"\""))?;
        } else {
            writeln!(out, "{remark}")?;
        }
    }
    Ok(1)
}

pub fn deliveries(folder: &Path, orders: impl Iterator<Item = Order>) -> io::Result<u64> {
    let mut orders = orders.peekable();
    while let Some(first) = orders.peek() {
        let (path, mut text) = (folder.join(format!("from-{:08}.csv", first.id)), Vec::new());
        csv(&mut text, orders.by_ref().take(ROWS_A_DELIVERY))?;
        fs::write(path, text)?;
    }
    Ok(1)
}

pub fn jsonl(out: &mut impl Write, orders: impl Iterator<Item = Order>) -> io::Result<u64> {
    for order in orders {
        let (price, remark) = (order.price(), serde_json::to_string(order.remark)?);
        let Order { id, day, sku, status, quantity, .. } = order;
        write!(out, r#"{{"id":{id},"day":"{day}","sku":"{sku}","status":"{status}","#)?;
        writeln!(out, r#""quantity":{quantity},"price":{price:?},"remark":{remark}}}"#)?;
    }
    Ok(1)
}

/// With shared strings and dates as numbers, as Excel saves them.
pub fn xlsx(path: &Path, orders: impl Iterator<Item = Order>) -> Result<u64, XlsxError> {
    let (mut book, as_date) = (Workbook::new(), Format::new().set_num_format("yyyy-mm-dd"));
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, HEADER.split(','))?;
    for (row, order) in (1..).zip(orders) {
        sheet.write(row, 0, order.id)?;
        sheet.write_with_format(row, 1, order.days_since(date(1899, 12, 30)), &as_date)?;
        sheet.write(row, 2, &order.sku)?;
        sheet.write(row, 3, order.status)?;
        sheet.write(row, 4, order.quantity)?;
        sheet.write(row, 5, order.price())?;
        sheet.write(row, 6, order.remark)?;
    }
    book.save(path).map(|()| 1)
}

/// With zstd, and a dictionary only for the columns that have few values.
pub fn parquet(path: &Path, orders: impl Iterator<Item = Order>) -> io::Result<u64> {
    let schema = parquet::schema::parser::parse_message_type(PARQUET_SCHEMA)?;
    let mut properties =
        WriterProperties::builder().set_compression(Compression::ZSTD(ZstdLevel::try_new(3)?));
    for name in ["id", "sku", "price"] {
        properties = properties.set_column_dictionary_enabled(name.into(), false);
    }
    let (file, mut orders) = (File::create(path)?, orders.peekable());
    let mut file = SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?;
    while orders.peek().is_some() {
        let rows = &Vec::from_iter(orders.by_ref().take(ROWS_A_GROUP));
        let mut group = file.next_row_group()?;
        column::<Int64Type>(&mut group, rows, |order| order.id as i64)?;
        column::<Int32Type>(&mut group, rows, |order| order.days_since(date(1970, 1, 1)))?;
        column::<ByteArrayType>(&mut group, rows, |order| order.sku.as_str().into())?;
        column::<ByteArrayType>(&mut group, rows, |order| order.status.into())?;
        column::<Int64Type>(&mut group, rows, |order| order.quantity as i64)?;
        column::<DoubleType>(&mut group, rows, Order::price)?;
        column::<ByteArrayType>(&mut group, rows, |order| order.remark.into())?;
        group.close()?;
    }
    file.close()?;
    Ok(1)
}

fn column<Type: DataType>(
    group: &mut SerializedRowGroupWriter<File>,
    rows: &[Order],
    cell: impl Fn(&Order) -> Type::T,
) -> io::Result<()> {
    let mut column = group.next_column()?.ok_or(io::Error::other("the schema lacks a column"))?;
    let (cells, none_is_null) = (Vec::from_iter(rows.iter().map(cell)), vec![1; rows.len()]);
    column.typed::<Type>().write_batch(&cells, Some(&none_is_null), None)?;
    Ok(column.close()?)
}
