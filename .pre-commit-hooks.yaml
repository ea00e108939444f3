- id: gridcheck
  name: gridcheck
  description: Validate the tables that git tracks
  entry: gridcheck --no-progress --tracked --hidden --allow-empty
  language: rust
  # A change to one file can break another, and pre-commit never names a deleted file.
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
