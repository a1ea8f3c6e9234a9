version: v2
modules:
  - path: .
    excludes: [imports]
  - path: imports
    lint:
      use: [MINIMAL]
lint:
  use: [STANDARD, COMMENTS]
breaking:
  use: [FILE]
