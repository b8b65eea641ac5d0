package training

import (
	"github.com/astray-eval/astray/internal/data/suite"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// paperID matches the ids of the paper's records, which name their source.
var paperID = lazyre.New(`^(?:sharded-(GSM8K|BFCL|HumanEval|livecodebench|spider|totto|summary)[/_-]|(wmt)-news-)`)

var sources = map[string]string{
	"GSM8K": "GSM8K", "BFCL": "BFCL", "HumanEval": "HumanEval", "livecodebench": "LiveCodeBench",
	"spider": "Spider", "totto": "ToTTo", "summary": "SummHay", "wmt": "WMT",
}

// benchmarkOf names the benchmark that an instruction is known to come from. It goes
// by the id, which a record keeps in a file or a log.
func benchmarkOf(id string) string {
	if m := paperID().FindStringSubmatch(id); m != nil {
		return sources[m[1]+m[2]]
	}
	if suite.IsID(id) {
		return "astray's built-in suites"
	}
	return ""
}
