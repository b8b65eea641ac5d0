// Package version says which astray this is.
package version

import "runtime/debug"

// release is set by the linker in a release build.
var release string

const module = "github.com/astray-eval/astray"

// String returns the release, or else what the Go toolchain knows of the source.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" && m.Version != "(devel)" {
				return m.Version
			}
		}
	}
	return "devel"
}
