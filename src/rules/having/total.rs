//! One aggregate of one group, as its rows come in.

use std::cmp::Ordering;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, Signed, Zero};
use serde::{Deserialize, Serialize};

use crate::expression::Computed;
use crate::value::{Decimal, Value, describe_nanos};
use crate::words::quoted;

/// About 10,000 digits, as in any other calculation.
const MAX_BITS: u64 = 33_220;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Function {
    Count,
    CountDistinct,
    Sum,
    Average,
    Min,
    Max,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Total {
    count: u64,
    /// The sum or the extreme so far.
    value: Computed,
}

impl Total {
    pub(super) const EMPTY: Total = Total { count: 0, value: Computed::Null };

    /// Takes a value that is not null, or says why it cannot.
    pub(super) fn add(&mut self, function: Function, new: Computed) -> Result<(), String> {
        self.count += 1;
        let wanted = match function {
            Function::Count | Function::CountDistinct => return Ok(()),
            Function::Sum | Function::Average => return self.add_to_sum(new),
            Function::Min => Ordering::Less,
            Function::Max => Ordering::Greater,
        };
        let unlike = || format!("{} cannot be compared with {}", show(&new), show(&self.value));
        if self.count == 1 || compare(&new, &self.value).ok_or_else(unlike)? == wanted {
            self.value = new;
        }
        Ok(())
    }

    fn add_to_sum(&mut self, new: Computed) -> Result<(), String> {
        match (&mut self.value, new) {
            (Computed::Null, new @ (Computed::Number(..) | Computed::Interval(_))) => {
                self.value = new
            }
            (Computed::Number(sum, unit), Computed::Number(numerator, denominator)) => {
                if *unit == denominator {
                    *sum += numerator;
                } else {
                    let common = gcd(unit, &denominator);
                    let factor = denominator / &common;
                    *sum = &*sum * &factor + numerator * (&*unit / common);
                    *unit *= factor;
                }
                if sum.bits().max(unit.bits()) > MAX_BITS {
                    return Err("the sum needs more than 10,000 digits; `round` its terms".into());
                }
            }
            (Computed::Interval(sum), Computed::Interval(nanos)) => {
                *sum = sum.checked_add(nanos).ok_or("the sum is too long an interval")?;
            }
            (_, new) => return Err(format!("{} cannot be added", show(&new))),
        }
        Ok(())
    }

    pub(super) fn result(&self, function: Function) -> Computed {
        match (function, &self.value) {
            (Function::Count | Function::CountDistinct, _) => {
                Computed::Number(self.count.into(), 1.into())
            }
            (Function::Average, Computed::Number(sum, unit)) => {
                Computed::Number(sum.clone(), unit * self.count)
            }
            (Function::Average, Computed::Interval(sum)) => {
                Computed::Interval(sum / i128::from(self.count))
            }
            (_, value) => value.clone(),
        }
    }

    /// Besides its own size.
    pub(super) fn memory(&self) -> usize {
        match &self.value {
            Computed::Number(a, b) => 32 + ((a.bits() + b.bits()) / 8) as usize,
            Computed::Cell(cell) => 16 + cell.raw.len(),
            Computed::Null | Computed::Interval(_) => 0,
        }
    }
}

/// `b` is positive.
fn gcd(a: &BigInt, b: &BigInt) -> BigInt {
    let (mut a, mut b) = (a.abs(), b.clone());
    while !b.is_zero() {
        a %= &b;
        std::mem::swap(&mut a, &mut b);
    }
    a
}

fn compare(left: &Computed, right: &Computed) -> Option<Ordering> {
    Some(match (left, right) {
        (Computed::Number(a, b), Computed::Number(c, d)) => (a * d).cmp(&(c * b)),
        (Computed::Interval(a), Computed::Interval(b)) => a.cmp(b),
        (Computed::Cell(left), Computed::Cell(right)) => match (left.value, right.value) {
            (Value::Date(a, _), Value::Date(b, _)) | (Value::Time(a), Value::Time(b)) => a.cmp(&b),
            (Value::Boolean(a), Value::Boolean(b)) => a.cmp(&b),
            (Value::Verbatim, Value::Verbatim) => left.raw.cmp(&right.raw),
            _ => return None,
        },
        _ => return None,
    })
}

/// Appends bytes that equal values share.
pub(super) fn write_key(value: &Computed, key: &mut Vec<u8>) {
    match value {
        Computed::Null => {}
        Computed::Number(a, b) => {
            let common = gcd(a, b);
            key.extend(format!("n{}/{}", a / &common, b / &common).bytes());
        }
        Computed::Interval(nanos) => key.extend(format!("i{nanos}").bytes()),
        Computed::Cell(cell) => {
            key.push(b'c');
            cell.cell().write_key(key);
        }
    }
}

pub(super) fn show(value: &Computed) -> String {
    match value {
        Computed::Null => "null".into(),
        Computed::Number(a, b) => {
            let common = gcd(a, b);
            let [a, b] = [a, b].map(|part| BigDecimal::from(part / &common));
            let quotient = &a / &b;
            if &quotient * b == a {
                Decimal::Big(quotient).to_string()
            } else {
                format!("about {}", Decimal::Big(quotient.with_prec(20)))
            }
        }
        Computed::Interval(nanos) => {
            format!("{}{}", if *nanos < 0 { "-" } else { "" }, describe_nanos(*nanos))
        }
        Computed::Cell(cell) if cell.value == Value::Verbatim => quoted(&cell.raw),
        Computed::Cell(cell) => String::from_utf8_lossy(&cell.raw).into(),
    }
}
