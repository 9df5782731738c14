- id: tare
  name: tare check
  description: Fail when an agent would lose instructions, or a token budget is passed
  entry: tare check
  language: python
  pass_filenames: false
  always_run: true # any file may be imported, or be the last match of a rule's globs
