package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestAPipeGetsAPlainLineNowAndThen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		m := New(&out, "conversations")
		for done := 100; done <= 125; done++ { // resumed at 100, then one a second
			m.Set(done, 200, "")
			time.Sleep(time.Second)
		}
		m.Stop()
		if want := "100 of 200 conversations\n120 of 200 conversations, ETA 1m20s\n"; out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}
