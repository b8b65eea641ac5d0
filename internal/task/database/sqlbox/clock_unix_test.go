//go:build linux || darwin

package sqlbox

import (
	"runtime"
	"testing"
	"time"
)

func TestBudgetCountsOnlyCPUTime(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	b := newBudget(t.Context(), 30*time.Millisecond)
	time.Sleep(60 * time.Millisecond)
	if err := b.Err(); err != nil {
		t.Error(err)
	}
}
