#!/bin/sh
# Serves a development Temporal on loopback until Ctrl-C, and first installs it
# if need be. Any arguments go to `temporal server start-dev`.
set -eu

. "$(dirname "$0")/install.sh"

if ! provide temporal temporalio-cli temporal; then
	cat >&2 <<'END'
Temporal could not be installed: that takes a working micromamba, mamba, conda or Homebrew.
Install one of those and try again, or get temporal from
https://github.com/temporalio/cli/releases and put it on your PATH.
END
	exit 1
fi

# With a file, conversations that a run has yet to collect outlast the server.
mkdir -p "$cache"
PATH=$PATH:$cache/temporal/bin TEMPORAL_VERSION_CHECK_DISABLED=1 \
	exec temporal server start-dev --headless --ip 127.0.0.1 --db-filename "$cache/temporal.db" --log-level error "$@"
