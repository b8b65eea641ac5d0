//go:build !linux && !darwin

package sqlbox

import "time"

// threadTime falls back on the wall clock.
func threadTime() time.Duration { return time.Duration(time.Now().UnixNano()) }
