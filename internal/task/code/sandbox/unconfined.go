//go:build !darwin && !(linux && (amd64 || arm64))

package sandbox

import (
	"fmt"
	"os/exec"
	"runtime"
)

func confineCommand(*exec.Cmd, *python) error {
	return fmt.Errorf("there is none for %s/%s", runtime.GOOS, runtime.GOARCH)
}
