//! What the cells of a workbook are read as.
