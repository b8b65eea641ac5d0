version: 2
project_name: astray

before:
  hooks:
    - sh scripts/completions.sh

builds:
  - main: ./cmd/astray
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/astray-eval/astray/internal/sys/version.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - name_template: "astray_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs/*
      - examples/*
      - scripts/install*.sh
      - scripts/temporal.sh
      - src: bin/completions/*
        dst: completions

checksum:
  name_template: checksums.txt

# Named, so that a clone from any address can build a snapshot.
release:
  github: {owner: astray-eval, name: astray}
