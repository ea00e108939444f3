//! Finds how the columns of a table hang together, in a sample of its rows.
//!
//! - [`equations`]: one column is the sum, product or quotient of others.
//! - [`orders`]: one column never exceeds another.
//! - [`dependencies`]: a code determines its label.
//!
//! Each search takes the number of exceptions that the caller tolerates, and leaves out what may well
//! hold by chance. A second function for each kind drops the results that follow from others.

mod dependency;
mod equation;
mod names;
mod order;
mod probes;
mod sample;

pub(crate) use dependency::{Dependency, dependencies, direct_dependencies};
pub(crate) use equation::{Equation, Operation, equations, independent_equations};
pub(crate) use names::Words;
pub(crate) use order::{Ground, Order, direct_orders, funnels, orders};
pub(crate) use sample::{Column, Role, Sample};

#[cfg(test)]
mod tests;
