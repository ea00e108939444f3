//! What rules are written in: TOML and JSON that know their positions.

mod node;
mod strings;
mod text;

pub(crate) use node::{Data, Mistake, Node};
pub(crate) use text::Document;
