package signs_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/analysis/audit/signs"
	"github.com/astray-eval/astray/internal/logs/chatlog"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

func realChats(t testing.TB) (chats []chatlog.Conversation) {
	err := chatlog.Read(context.Background(), []string{testkit.Shared(t, "chats")}, func(c chatlog.Conversation) error {
		chats = append(chats, c)
		return nil
	}, func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	return chats
}

func lines(t *testing.T, name string) []string {
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// A planting puts a fault at turns[i], in the given wording.
type planting func(turns []transcript.Turn, i int, wording string) []transcript.Turn

func plantMessage(turns []transcript.Turn, i int, wording string) []transcript.Turn {
	return slices.Insert(turns, i+1, turn(strings.ReplaceAll(wording, "%s", turns[i].User), "Let me see."))
}

func plantReply(turns []transcript.Turn, i int, wording string) []transcript.Turn {
	earlier := turns[max(0, i-1-len(wording)%2)].Said()
	if old, changed, ok := strings.Cut(wording, "→"); ok {
		wording, earlier = "%s", strings.Replace(earlier, old, changed, 1)
	}
	turns[i].Steps = transcript.Replied(transcript.Reply{Text: strings.ReplaceAll(wording, "%s", earlier)})
	return turns
}

// plantCall has a call fail twice, in one turn or in two.
func plantCall(turns []transcript.Turn, i int, wording string) []transcript.Turn {
	first := i - len(wording)%2
	turns[first].Steps = slices.Insert(turns[first].Steps, 0, call(`{"id": "A7", "all": true}`, wording))
	turns[i].Steps = slices.Insert(turns[i].Steps, 0, call(`{"all":true,"id":"A7"}`, wording))
	return turns
}

// The wordings were written before the rules. Those on even lines are held out:
// do not look at which of them are missed.
func TestPlantedFaultsAreFound(t *testing.T) {
	chats := realChats(t)
	for _, c := range []struct {
		kind, file string
		plant      planting
		first      int // the first turn at which it can be planted
	}{
		{signs.Correction, "corrections.txt", plantMessage, 0},
		{signs.UserRepeats, "repeats.txt", plantMessage, 0},
		{signs.RepeatedReply, "replies.txt", plantReply, 1},
		{signs.RepeatedCall, "errors.txt", plantCall, 1},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var found, planted [2]int
		for n, wording := range lines(t, c.file) {
			for done := 0; done < 5; {
				turns := transcript.CloneTurns(chats[random.IntN(len(chats))].Turns)
				i := random.IntN(len(turns))
				isIt := func(s signs.Sign) bool { return s.Turn == i+1 && s.Kind == c.kind }
				if i < c.first || turns[i].Reply() == nil || slices.ContainsFunc(signs.Find(turns), isIt) {
					continue
				}
				done++
				planted[n%2]++
				if slices.ContainsFunc(signs.Find(c.plant(turns, i, wording)), isIt) {
					found[n%2]++
				}
			}
		}
		for half, name := range []string{"tuned on", "held out"} {
			t.Logf("%s, %s: %d of %d", c.kind, name, found[half], planted[half])
			if 5*found[half] < 4*planted[half] {
				t.Errorf("%s, %s: fewer than four in five are found", c.kind, name)
			}
		}
	}
}

// TestFindingsInRealChats fails on a finding that has not been read. The labels
// are model-labelled: "real" if the reply was at fault in the way of the kind.
func TestFindingsInRealChats(t *testing.T) {
	labels := map[string]string{}
	for _, line := range lines(t, "findings.txt") {
		label, finding, _ := strings.Cut(line, " ")
		labels[finding] = label
	}
	all, right := 0, 0
	for _, c := range realChats(t) {
		for _, s := range signs.Find(c.Turns) {
			finding := fmt.Sprint(filepath.Base(c.ID), " ", s.Turn, " ", s.Kind)
			if all++; labels[finding] == "real" {
				right++
			} else if labels[finding] == "" {
				t.Errorf("read and label: %s (%q)", finding, s.Quote)
			}
			if !slices.ContainsFunc(c.Turns, func(t transcript.Turn) bool {
				return strings.Contains(fmt.Sprint(t.User, t.Said(), t.Calls()), s.Quote)
			}) {
				t.Errorf("%s: %q is not in the log", finding, s.Quote)
			}
		}
	}
	if t.Logf("%d of %d are real", right, all); all == 0 || 5*right < 4*all {
		t.Error("want four in five")
	}
}
