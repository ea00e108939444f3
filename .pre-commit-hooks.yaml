- id: gridcheck
  name: gridcheck
  description: Validate CSV and TSV files
  entry: gridcheck --no-progress
  language: rust
  files: '(?i)(\.[ct]sv(\.gz)?|(^|/)datapackage\.json)$'
  # gridcheck is parallel by itself, and one run gives one report.
  require_serial: true
