package signs

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/transcript"
)

// failedCalls holds the calls whose last result was a failure: their arguments, by tool.
type failedCalls map[string]map[string]bool

// repeatedIn notes the turn's calls. It returns the error of the first that fails
// as it had before, or "". A second try that works is no fault.
func (f failedCalls) repeatedIn(t transcript.Turn) (quote string) {
	for _, c := range t.Calls() {
		switch {
		case c.Arguments == "" || c.Result == "": // the log does not tell
		case isFailure(c.Result):
			arguments := canonical(c.Arguments)
			if f[c.Name] == nil {
				f[c.Name] = map[string]bool{}
			} else if f[c.Name][arguments] && quote == "" {
				// The reader of logs adds these words where a log has a flag.
				quote = strings.TrimPrefix(c.Result, "Error: ")
			}
			f[c.Name][arguments] = true
		case f[c.Name] != nil:
			delete(f[c.Name], canonical(c.Arguments))
		}
	}
	return quote
}

// canonical returns the same text for JSON that differs in spacing or the order of keys.
func canonical(arguments string) string {
	dec := json.NewDecoder(strings.NewReader(arguments))
	dec.UseNumber()
	var v any
	if dec.Decode(&v) != nil {
		return arguments
	}
	text, _ := json.Marshal(v) // it was JSON
	return string(text)
}

var (
	failureStart = lazyre.New(`(?i)^\W*([\w.]*(error|exception)\b|traceback|fatal|fail(ed|ure)|invalid|unable to|` +
		`(could not|couldn't|cannot|can't) |(http\S* )?[45]\d\d:? (bad|unauth|forbid|not|too|internal|service|gateway))`)
	failureWords = lazyre.New(`(?i)\b(error|failed|not[ _]found|no such|does not exist|timed out|timeout|denied|` +
		`refused|declined|unauthorized|forbidden|unavailable|exceeded|invalid)\b`)
	noFailure = lazyre.New(`(?i)\b(no|0|without) (error|failed)`)
)

// isFailure reports whether a tool's result says that the call failed.
func isFailure(result string) bool {
	const short = 120 // bytes; in a longer result, such words may be the data
	if result = strings.TrimSpace(result); !strings.HasPrefix(result, "{") || !strings.Contains(result, `":`) {
		if strings.HasPrefix(result, "[{") || strings.HasPrefix(result, "[[") {
			return false
		}
		return failureStart().MatchString(result[:min(len(result), short)]) ||
			len(result) <= short && failureWords().MatchString(result) && !noFailure().MatchString(result)
	}
	failed := false
	gjson.Parse(result).ForEach(func(name, v gjson.Result) bool {
		switch strings.ToLower(name.Str) {
		case "error", "errors", "iserror", "is_error", "exception", "error_message", "error_code":
			failed = v.Bool() || v.Str != "" || v.IsObject() && len(v.Map()) > 0 || v.Get("0").Exists()
		case "ok", "success":
			failed = v.Type == gjson.False
		case "status", "status_code", "statuscode", "code":
			failed = 400 <= v.Num && v.Num < 600 || v.Str == "failure" || failureWords().MatchString(v.Str)
		}
		return !failed
	})
	return failed
}
