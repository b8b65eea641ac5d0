package remedy_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/internal/testkit"
)

// Each rule that keeps a reply also keeps some guesses. The paper's users only
// add details, so its conversations show how many.
func TestAutoLeavesOutMostRepliesOfThePapersConversations(t *testing.T) {
	var conversations, replies, leftOut int
	for _, name := range []string{"math.jsonl", "actions.jsonl"} {
		data, err := os.ReadFile(testkit.Shared(t, "logs", name))
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			texts := dialogueOfLog(t, line)
			if len(texts) < 3 {
				continue
			}
			conversations++
			replies += len(texts) / 2
			leftOut += len(texts) / 2
			for _, m := range autoShows(t, texts...) {
				if m.Role == chat.Assistant {
					leftOut--
				}
			}
		}
	}
	t.Logf("left out %d of %d replies, in %d conversations", leftOut, replies, conversations)
	if replies == 0 || leftOut*100 < replies*85 {
		t.Error("want at least 85% left out")
	}
}

// dialogueOfLog returns the texts of a logged conversation, up to the user's last.
func dialogueOfLog(t *testing.T, line string) (texts []string) {
	var log struct {
		Trace []struct {
			Role    chat.Role
			Content any
		}
	}
	if err := json.Unmarshal([]byte(line), &log); err != nil {
		t.Fatal(err)
	}
	for _, m := range log.Trace {
		if text, _ := m.Content.(string); slices.Contains([]chat.Role{chat.User, chat.Assistant}, m.Role) {
			texts = append(texts, text)
		}
	}
	return texts[:len(texts)-1]
}
