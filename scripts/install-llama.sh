#!/bin/sh
# Installs llama.cpp's llama-server where astray finds it, unless it is there.
set -eu

if [ -n "${ASTRAY_CACHE:-}" ]; then
	cache=$ASTRAY_CACHE
elif [ "$(uname -s)" = Darwin ]; then
	cache=$HOME/Library/Caches/astray
else
	cache=${XDG_CACHE_HOME:-$HOME/.cache}/astray
fi
case $cache in
/*) prefix=$cache/llama.cpp ;;
*) prefix=$PWD/$cache/llama.cpp ;;
esac

have() { command -v "$1" >/dev/null 2>&1; }
installed() { have llama-server || [ -x "$prefix/bin/llama-server" ]; }

if [ -n "${ASTRAY_LLAMA_SERVER:-}" ] || installed; then
	exit 0
fi

for tool in micromamba mamba conda; do
	have "$tool" || continue
	echo "Installing llama.cpp with $tool into $prefix" >&2
	rm -rf "$prefix" # what an interrupted install left
	if "$tool" create --yes --quiet --prefix "$prefix" \
		--override-channels --channel conda-forge 'llama.cpp=*=cpu*' >&2 && installed; then
		exit 0
	fi
	rm -rf "$prefix"
done

if have brew; then
	echo "Installing llama.cpp with Homebrew" >&2
	if brew install llama.cpp >&2 && installed; then
		exit 0
	fi
fi

cat >&2 <<'END'
llama.cpp could not be installed: that takes a working micromamba, mamba, conda or Homebrew.
Install one of those and try again, or get llama-server from
https://github.com/ggml-org/llama.cpp/releases and put it on your PATH.
Or measure a model that is served elsewhere:
  astray run --model ollama/llama3.2       (with Ollama running)
  astray run --model openai/gpt-4o-mini    (with OPENAI_API_KEY set; this costs money)
END
exit 1
