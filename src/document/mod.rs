//! What rules are written in: TOML, JSON and YAML that know their positions.

mod node;
mod strings;
mod text;
mod yaml;

pub(crate) use node::{Data, Mistake, Node};
pub(crate) use text::Document;
