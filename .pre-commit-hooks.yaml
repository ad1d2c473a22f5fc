# Both read the whole spec, and must also run when a commit only deletes a file.
# Without `stages` they would run again at every installed stage, such as commit-msg and post-checkout.
# The stages have had these names since pre-commit 3.2.0.
- id: wiresmith-generate
  name: generated files are up to date
  entry: wiresmith generate --check --tracked
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: wiresmith-breaking
  name: the wire is not broken
  entry: wiresmith breaking
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
