- id: hookline-doctor
  name: hookline doctor
  description: Find what is wrong with the hooks of Claude Code and Codex. It executes none of them.
  entry: hookline doctor
  language: python
  pass_filenames: false
  # A hook may name a script anywhere, and deleting one breaks it.
  always_run: true
