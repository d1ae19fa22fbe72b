- id: wheelcheck
  name: wheelcheck
  description: Build a wheel from a clean copy of the project, and check it.
  entry: wheelcheck check
  language: python
  pass_filenames: false
  always_run: true  # a commit that only deletes files can break a wheel too
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
