package review

import (
	"fmt"
	"testing"

	"github.com/astray-eval/astray/internal/transcript"
)

func TestLocateGivesTheLogsOwnWords(t *testing.T) {
	turns := []transcript.Turn{{User: "Schreib  an Frau MÜLLER, bitte."}, {User: "不要用感叹号。"}, {User: "An Frau Müller!"}}
	for _, c := range []struct {
		quote   string
		claimed int
		want    string
	}{
		{"schreib an frau müller", 1, "1 Schreib  an Frau MÜLLER"},
		{"Frau Müller", 3, "3 Frau Müller"},
		{"「不要用感叹号」", 9, "2 不要用感叹号"},
		{"an Herrn Müller", 1, "0 "},
		{"...", 1, "0 "},
		{" ", 1, "0 "},
	} {
		turn, words := locate(c.quote, turns, c.claimed)
		if got := fmt.Sprint(turn, " ", words); got != c.want {
			t.Errorf("%q: got %q, want %q", c.quote, got, c.want)
		}
	}
}
