package diagnose

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/astray-eval/astray/internal/analysis/report"
	"github.com/astray-eval/astray/internal/analysis/stats"
	"github.com/astray-eval/astray/internal/text/number"
)

var causeAdvice = map[Cause]string{
	ActedEarly: "called a tool before the user had given all the facts: " +
		"say in the system prompt and the tool's description what must be known first, " +
		"and have the model confirm before it acts",
	Looped: "ran into the limit on tool calls in a turn: " +
		"see whether the tools' results tell the model when to stop, or raise max_tool_calls if it needs that many",
	FailedCheck: "failed a check: astray report names the turn and the check of each case",
	Spread: "had every right call, but in different replies: if your application runs calls as they come, " +
		"those are no failures; if not, ask for the whole list each time",
	CutOff: "ended on a reply that hit the token limit: raise --max-tokens before you trust the rest",
	FailsInFull: "came on instructions that the model mostly fails in one message too: " +
		"a stronger model is more likely to win those back than a remedy",
	Reworded:      "came on instructions that mostly fail in concat but not in full: see whether the shards' wording lost something",
	UserAtFault:   "had a simulated user that broke its rules or left a shard unsaid: try another --user-model, or none",
	NeverAnswered: "never came to an answer: tell the model in its system prompt to answer once it can",
}

// common is the percentage of failures from which a cause is worth a sentence.
const common = 15

// advise says what to try. The trials are the series of the diagnosed models that
// had a remedy.
func (s *survey) advise(d *Diagnosis, trials []*report.Series) []string {
	switch {
	case d.Conversations == 0 && d.Unscored == 0 && d.Void > 0:
		return []string{"Every conversation is void, so there is nothing to diagnose."}
	case d.Conversations == 0:
		return []string{"No conversation is scored yet, so there is nothing to diagnose."}
	case d.Failed == 0 && len(d.Findings) == 0:
		return []string{"No flaw found: every scored conversation ended right."}
	}
	var all, byCause []string
	for _, b := range d.Causes {
		if text := causeAdvice[b.Cause]; text != "" && b.Value >= common {
			byCause = append(byCause, fmt.Sprintf("%s of %s %s.", number.Thousands(b.Count), number.Plural(d.Failed, "failure"), text))
		}
	}
	switch units := s.at(causeShare, 0, 0).mean().Units(); {
	case len(d.Findings) == 0 && len(byCause) > 0 && 2*s.counts[checked] > d.Conversations:
		return append(byCause, adviseRemedies(d, trials)...) // no flaw was looked for in most
	case len(d.Findings) == 0 && units < stats.MinUnits:
		all = append(all, fmt.Sprintf("No flaw found, but to show one takes failures on %d instructions or groups "+
			"of them, and there are only %d.", stats.MinUnits, units))
	case len(d.Findings) == 0:
		all = append(all, "No flaw stands out beyond chance.")
	}
	return slices.Concat(all, adviseRemedies(d, trials), byCause)
}

// unknown says what could not be computed, and what it would take.
func (s *survey) unknown(d *Diagnosis) []string {
	all := []string{}
	if d.Conversations == 0 {
		return all
	}
	add := func(yes bool, text string) {
		if yes {
			all = append(all, text)
		}
	}
	some := func(c count, text string) {
		which := "these conversations"
		if s.counts[c] < d.Conversations {
			which = number.Thousands(s.counts[c]) + " of " + which
		}
		add(s.counts[c] > 0, fmt.Sprintf(text, which))
	}
	some(noFull, "There is no score in full for %s, so their loss, their bloat and whether they also fail there are unknown.")
	some(noConcat, "There is no score in concat for %s, so none of them can be put down to rewording.")
	some(fewRuns, "Full has fewer than "+strconv.Itoa(report.MinRuns)+" runs an instruction for %s, "+
		"so which of them also fail there is partly chance.")
	some(noRecord, "The store lacks the instructions of %s, so spread calls and lost middle turns cannot be found: "+
		"import them with --data.")
	some(unpaced, "The number of shards is unknown for %s, so their first attempts cannot be placed, nor unsaid shards found.")
	some(imported, "Logs do not say whether a reply hit the token limit, or whether the user changed a fact, "+
		"so the causes of %s may be incomplete.")
	some(drafting, "The task of %s asks for an answer at every turn, so none of them can come too early.")
	some(checked, "Checks on turns or tool calls score %s, so the analyses of answers leave them out.")
	if s.counts[checked] == d.Conversations {
		return all
	}
	add(len(d.Verbosity.Bins) == 0, "Verbosity needs two or more runs of an instruction.")
	add(len(d.Citations) == 0 && len(d.Recall) == 0 && d.Failed > 0,
		"Lost middle turns show in the summary task's citations, "+
			"or in failures of three turns or more whose facts a right reply in full repeats; neither is here.")
	return all
}
