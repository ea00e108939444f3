//! Tests of the product as it is used: the command, and the public API.

mod bad_input;
mod built_in;
mod cases;
mod containers;
mod datasets;
mod docs;
mod editor_schema;
mod expressions;
mod git;
mod growth;
mod guessing;
mod init;
mod init_gate;
mod library;
mod packages;
mod report_files;
mod reports;
mod rule_models;
mod rules_file;
mod sandbox;
mod saved_runs;
mod splitting;
mod statistics;
mod stdin;
mod table_schema;
mod walk;
