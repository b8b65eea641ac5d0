package training

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/store"
)

func groupOf(in store.Instruction) string { return cmp.Or(in.Group, in.TaskID) }

// paperID matches the ids of the paper's records, which name their source.
var paperID = regexp.MustCompile(`^(?:sharded-(GSM8K|BFCL|HumanEval|livecodebench|spider|totto|summary)[/_-]|(wmt)-news-)`)

var sources = map[string]string{
	"GSM8K": "GSM8K", "BFCL": "BFCL", "HumanEval": "HumanEval", "livecodebench": "LiveCodeBench",
	"spider": "Spider", "totto": "ToTTo", "summary": "SummHay", "wmt": "WMT",
}

// benchmarkOf names the benchmark that an instruction is known to come from.
func benchmarkOf(in store.Instruction, cell store.Cell) string {
	if m := paperID.FindStringSubmatch(in.TaskID); m != nil {
		return sources[m[1]+m[2]]
	}
	for data := range strings.SplitSeq(cell.Data, "+") {
		if name, _, _ := strings.Cut(data, "@v"); slices.Contains(suite.Names(), name) && in.Group != "" {
			return "astray's built-in suites"
		}
	}
	return ""
}
