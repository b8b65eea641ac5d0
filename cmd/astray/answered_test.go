package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

func TestReportNamesAnotherModelThatAnswered(t *testing.T) {
	for _, tc := range []struct{ first, later, want string }{
		{"big", "big", ""},
		{"big-2026-03-01", "big-2026-03-01", ""},
		{"big-mini", "big-mini", "answered with big-mini in 4 conversations"},
		{"big-2026-03-01", "big-2026-09-01", "changed within the run: big-2026-03-01 in 1 conversation, big-2026-09-01 in 3"},
	} {
		var begun atomic.Bool
		sh, server := sumsShell(t, 4, func(testkit.Call) testkit.Answer {
			name := tc.first
			if begun.Swap(true) {
				name = tc.later
			}
			return testkit.Answer{Body: fmt.Sprintf(`{"model": %q, "choices": [{"message": {"content": "7"}}]}`, name)}
		})
		sh.ok("run", "--model", server.Model("big"), "--data", "sums.jsonl", "--setting", "full", "--runs", "1")
		said := strings.Join(strings.Fields(sh.ok("report").stdout), " ")
		if wantText(t, said, tc.want); tc.want == "" && strings.Contains(said, "answered") {
			t.Errorf("%s was taken for another model:\n%s", tc.first, said)
		}
		var r struct {
			Cells []struct {
				AnsweredBy map[string]int `json:"answered_by"`
			}
		}
		sh.json(&r, "report", "--format", "json")
		want := map[string]int{tc.first: 1}
		want[tc.later] += 3
		wantSame(t, "answered_by", r.Cells[0].AnsweredBy, want)
	}
}
