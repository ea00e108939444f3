//! What a plan says of the rows that no rule gets to see.

/// The default is the built-in rule's: a blank row is a warning, and a table must have rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RowPolicy {
    pub blank_rows_are_errors: bool,
    /// Whether a rule limits missing cells. In a table of one column, a blank row is such a cell.
    pub requires_cells: bool,
    pub allows_header_only: bool,
    pub allows_empty_file: bool,
}

impl RowPolicy {
    /// Each part holds if either policy asks for it.
    pub(crate) fn or(self, other: RowPolicy) -> RowPolicy {
        RowPolicy {
            blank_rows_are_errors: self.blank_rows_are_errors || other.blank_rows_are_errors,
            requires_cells: self.requires_cells || other.requires_cells,
            allows_header_only: self.allows_header_only || other.allows_header_only,
            allows_empty_file: self.allows_empty_file || other.allows_empty_file,
        }
    }
}
