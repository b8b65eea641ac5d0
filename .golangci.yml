version: "2"
linters:
  default: standard
  enable: [depguard, errorlint, misspell, nolintlint, unconvert, copyloopvar, usestdlibvars]
  settings:
    depguard:
      rules:
        chat-is-standard-library-only:
          files: ["**/chat/*.go", "!$test"]
          allow: [$gostd]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
