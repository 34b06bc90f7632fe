- id: rocmkit-lint
  name: rocmkit lint
  description: Finds GPU target lists that disagree, and HIP source that will break.
  entry: rocmkit lint
  language: system
  # A finding in one file can come from a change to another, so the whole tree is read.
  pass_filenames: false
  always_run: true
