#!/bin/sh
# Writes the shell completions that a release archive holds.
set -eu

mkdir -p bin/completions
go build -trimpath -ldflags=-w -o bin/astray ./cmd/astray
bin/astray completion bash >bin/completions/astray.bash
bin/astray completion zsh >bin/completions/_astray
bin/astray completion fish >bin/completions/astray.fish
bin/astray completion powershell >bin/completions/astray.ps1
