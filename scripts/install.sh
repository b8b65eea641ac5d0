# What the scripts that install a program share. They source this file.

if [ -n "${ASTRAY_CACHE:-}" ]; then
	cache=$ASTRAY_CACHE
elif [ "$(uname -s)" = Darwin ]; then
	cache=$HOME/Library/Caches/astray
else
	cache=${XDG_CACHE_HOME:-$HOME/.cache}/astray
fi
case $cache in
/*) ;;
*) cache=$PWD/$cache ;;
esac

have() { command -v "$1" >/dev/null 2>&1; }

# provide PROGRAM CONDA_SPEC NAME succeeds once PROGRAM is on the PATH or in
# $cache/NAME/bin. NAME is also Homebrew's name for it.
provide() {
	prefix=$cache/$3
	installed() { have "$1" || [ -x "$prefix/bin/$1" ]; }
	installed "$1" && return

	for tool in micromamba mamba conda; do
		have "$tool" || continue
		echo "Installing $3 with $tool into $prefix" >&2
		rm -rf "$prefix" # what an interrupted install left
		if "$tool" create --yes --quiet --prefix "$prefix" \
			--override-channels --channel conda-forge "$2" >&2 && installed "$1"; then
			return
		fi
		rm -rf "$prefix"
	done

	have brew || return
	echo "Installing $3 with Homebrew" >&2
	brew install "$3" >&2 && installed "$1"
}
