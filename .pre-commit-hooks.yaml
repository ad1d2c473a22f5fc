# Both read the whole spec, and must also run when a commit only deletes a file.
- id: wiresmith-generate
  name: generated files are up to date
  entry: wiresmith generate --check --tracked
  language: python
  pass_filenames: false
  always_run: true

- id: wiresmith-breaking
  name: the wire is not broken
  entry: wiresmith breaking
  language: python
  pass_filenames: false
  always_run: true
