#!/bin/sh
# Installs llama.cpp's llama-server where astray finds it, unless it is there.
set -eu

. "$(dirname "$0")/install.sh"

if [ -n "${ASTRAY_LLAMA_SERVER:-}" ] || provide llama-server 'llama.cpp=*=cpu*' llama.cpp; then
	exit 0
fi

cat >&2 <<'END'
llama.cpp could not be installed: that takes a working micromamba, mamba, conda or Homebrew.
Install one of those and try again, or get llama-server from
https://github.com/ggml-org/llama.cpp/releases and put it on your PATH.
Or measure a model that is served elsewhere:
  astray run --model ollama/llama3.2       (with Ollama running)
  astray run --model openai/gpt-6-luna    (with OPENAI_API_KEY set; this costs money)
END
exit 1
