version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, nilerr, unconvert]
  exclusions:
    presets: [std-error-handling]
