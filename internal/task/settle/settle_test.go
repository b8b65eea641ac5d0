package settle

import (
	"strings"
	"testing"
)

func TestTheLastSentenceGivesTheRole(t *testing.T) {
	for lead, want := range map[string]Role{
		"": Plain,
		"```\nThe first try was wrong. Here it is:\n```sql\n": Plain,
		"```\n\n**Alternatively:**\n\n```python\n":            Variant,
		"A naive query would fail:":                           Rejected,
		"For comparison, before the fix:":                     Rejected,
		"If you mind the wrong order, the fix is:":            Final,
	} {
		if got := RoleAfter(lead); got != want {
			t.Errorf("%q gives role %d, want %d", lead, got, want)
		}
	}
}

func TestTurnEnd(t *testing.T) {
	for marked, certain := range map[string]bool{ // ¦ is the end
		"x¦<|im_end|>\n<|im_start|>user\ny":     true,
		"x¦</s><s>[INST] y":                     true,
		"x\n¦<tool_response>y":                  true,
		"x\n¦**User:** y\n**Assistant:** z":     true,
		"x\n¦### Instruction:\ny":               false,
		"User: y\nAssistant: z¦":                false,
		"x\nUsers: y\n  user: z¦":               false,
		"s.split('<|im_end|>')[0]¦":             false,
		"x\n```\nUser: y\n[INST] z\n```\nmore¦": false,
	} {
		end, sure := turnEnd(strings.Replace(marked, "¦", "", 1))
		if end != strings.Index(marked, "¦") || sure != certain {
			t.Errorf("%q ends at %d, certain: %v", marked, end, sure)
		}
	}
}
