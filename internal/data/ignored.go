package data

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	commonKeys      = []string{"id", "task_id", "task", "group", "must_pass"}
	instructionKeys = []string{"prompt", "question", "answer", "shards", "play_all"} // of any task but script
	agentKeys       = []string{"tools", "mcp", "max_tool_calls", "always"}           // of custom and script
	scriptKeys      = []string{"turns", "goal", "persona", "max_turns"}
	recordKeys      = slices.Concat(commonKeys, instructionKeys, agentKeys, scriptKeys, []string{"check", "checks", "system"})

	// keysOfTask are the keys that are read, for the tasks that have others than otherTaskKeys.
	keysOfTask = map[string][]string{
		"script": slices.Concat(commonKeys, agentKeys, scriptKeys, []string{"checks", "system"}),
		"custom": slices.Concat(otherTaskKeys, agentKeys, []string{"check", "checks", "system"}),
		"math":   slices.Concat(otherTaskKeys, []string{"system"}),
		"world":  slices.Concat(otherTaskKeys, []string{"system"}),

		"checkpoints": slices.Concat(commonKeys, []string{"shards", "play_all", "system", "match", "options"}),
	}
	otherTaskKeys = slices.Concat(commonKeys, instructionKeys)

	shardKeys = []string{"shard", "shard_text", "shard_id", "wrong", "assistant"}
	turnKeys  = []string{"user", "reply", "checks"}

	// noteKey matches the names that can only be notes.
	noteKey = lazyre.New(`^_|(^|[\W_])(notes?|comments?|remarks?|description|why)($|[\W_\d])|^(id|name|title|label|tags?)$`)
)

// A mistake is a family of names that astray does not read, and what to write instead.
type mistake struct {
	name func() *regexp.Regexp
	why  string
}

func mistaken(names, why string) mistake { return mistake{lazyre.New(`^(` + names + `)$`), why} }

const (
	checkKinds = `contains|not_?contains|regex|equals|rubrics?|called|not_?called`

	inChecks   = `a check is read only from "checks"`
	onRecord   = "it belongs on the record"
	onlyChecks = "only the tasks custom and script have checks"
	onlyTools  = "only the tasks custom and script have tools"
	turnsFrom  = `a script's messages are read only from "turns", or from the columns "user 1", "user 2", …`
	turnForm   = `a turn is a string, or has "user" and optionally "checks" or a fixed "reply"`
)

// The first that matches a name gives the advice.
var (
	scriptMistakes = []mistake{
		mistaken(`(prompt|question|shards?|wrong|turn|message|user_(message|turn))_?\d+|prompt|question|shards|`+
			`user|messages|history|(user|turn)_([a-z]|\d.*)`, turnsFrom),
		mistaken(`(assistant|response)_?\d+|assistant|reply_([a-z]|\d.*)`,
			`a fixed reply is read only from a turn's "reply", or from the columns "reply 1", "reply 2", …`),
		mistaken(`answer|expect|assert(ions?)?`,
			`a script is graded only by checks; write one in "checks", such as {"contains": "Friday"}`),
		mistaken(`checks?_([a-z]|\d.*)|(answer|expect|expected|`+checkKinds+`)_?\d+`,
			`a turn's checks are read only from its "checks", or from the columns "check 1", "check 2", …`),
		mistaken(`never`, `checks on every reply are read only from "always"`),
		mistaken(`play_all`, "every turn of a script is played"),
		mistaken(`functions`, `it is not spelled "tools"`),
		mistaken(`goals|user_goal`, `it is not spelled "goal"`),
		mistaken(`user_persona`, `it is not spelled "persona"`),
	}
	otherTaskMistakes = []mistake{ // of the tasks that have no checks or tools
		mistaken(`always|(checks?|answer|rubric)_?\d+|(shard|turn)_?\d+_(checks?|answer)|checks?|`+checkKinds, onlyChecks),
		mistaken(`tools|tools?_?\d+|tool_choice|tool_results?|mcp|mcp_?servers?|max_?tool_?calls?`, onlyTools),
	}
	instructionMistakes = []mistake{
		mistaken(`(checks?|answer|rubric)_?\d+|(shard|turn)_?\d+_(checks?|answer)`,
			`a shard's checks are read only from its "checks", or from the columns "check 1", "check 2", …`),
		mistaken(`turns|(user|turn|prompt|question)_?\d+`,
			`the user's turns are read only from "shards", or from the columns "shard 1", "shard 2", …; `+
				`"turns" and "user 1" are for the task script, which has no prompt`),
		mistaken(`reply_\d+`, `a fixed reply is read only from "assistant", on the shard that follows it`),
		mistaken(`wrong|assistant|(shard|wrong|assistant)_\d+`,
			`it belongs in an item of "shards", or in a numbered column of a table`),
		mistaken(`max_?turns?`, `only a script with a "goal" has "max_turns"`),
	}
	commonMistakes = []mistake{
		mistaken(`system_?(prompt|message|\d+)`, `the system prompt is read only from "system"`),
		mistaken(checkKinds, `a check is read only from the record's "checks"`),
		mistaken(`tools?_?\d+`, `all tools go in the one list "tools"`),
		mistaken(`tool_results?`, `a tool's "result" goes in its item of "tools"`),
		mistaken(`tool_choice`, "the model always chooses whether to call a tool"),
		mistaken(`mcps|mcp_?(servers?|command|config|url|args|tools)`, `a server's command is read only from "mcp"`),
	}
	partMistakes = []mistake{ // in a shard or a turn
		mistaken(checkKinds+`|answer|expect|assert(ions?)?`, inChecks),
		mistaken(`system|play_all|must_pass|always|tools|mcp|max_tool_calls`, onRecord),
	}
	shardMistakes = []mistake{
		mistaken(`user`, `a shard's text is read only from "shard"`),
		mistaken(`reply`, `a fixed reply is read only from "assistant", on the shard that follows it`),
	}
	turnMistakes = []mistake{
		mistaken(`assistant|response|agent|bot`, `a fixed reply is read only from "reply"`),
		mistaken(`expect.*|word|number|json|command`, inChecks),
		mistaken(`goal|persona|max_turns`, onRecord),
	}
)

// refuseIgnored returns an error for a key that looks like one of astray's and
// would be ignored, since its author would take the results for what they are not.
// It is for files alone: a stored record must stay readable.
func (r *Record) refuseIgnored() error {
	members := membersOf(gjson.ParseBytes(r.Raw))
	if !r.hasChecks() && has(members, "turns") && !has(members, "shards") {
		return r.Errorf("task", `is %q, but only the task script has "turns"`, r.Task)
	}
	for _, m := range members {
		if why := r.whyIgnored(m.name, members); why != "" {
			return r.Errorf(m.name, "%w", ignored(why))
		}
		var err error
		switch m.name {
		case "shards":
			err = refuseInParts(m.value, "shard", r.whyIgnoredInShard)
		case "turns":
			err = refuseInParts(m.value, "turn", whyIgnoredInTurn)
		case "must_pass":
			if _, ok := truth([]byte(m.value.Raw)); !ok {
				err = errors.New("want true or false, or yes or no")
			}
		}
		if err != nil {
			return r.Errorf(m.name, "%w", err)
		}
	}
	return nil
}

// refuseInParts is refuseIgnored for the items of a list.
func refuseInParts(list gjson.Result, part string, whyIgnored func(name string, all []member) string) error {
	for i, item := range list.Array() {
		members := membersOf(item)
		for _, m := range members {
			if why := whyIgnored(m.name, members); why != "" {
				return fmt.Errorf("%s %d: %q %w", part, i+1, m.name, ignored(why))
			}
		}
	}
	return nil
}

func ignored(why string) error {
	return errors.New("would be ignored: " + why + ". Remove it, or rename it if it is a note of your own")
}

// A member is a key of an object, in lower case, and its value.
type member struct {
	name  string
	value gjson.Result
}

// membersOf returns the members that hold something.
func membersOf(object gjson.Result) (members []member) {
	if !object.IsObject() {
		return nil
	}
	for name, value := range object.ForEach {
		if !IsBlank([]byte(value.Raw)) {
			members = append(members, member{strings.ToLower(name.Str), value})
		}
	}
	return members
}

func has(all []member, name string) bool {
	return slices.ContainsFunc(all, func(m member) bool { return m.name == name })
}

func (r *Record) hasChecks() bool { return r.Task == "custom" || r.Task == "script" }

// whyIgnored says what a key of the record seems to mean. It returns "" if the key
// is read, or seems to be the user's own.
func (r *Record) whyIgnored(name string, all []member) string {
	known := keysOfTask[r.Task]
	if known == nil {
		known = otherTaskKeys
	}
	if slices.Contains(known, name) {
		return ""
	}
	switch key := Key(name); {
	case name == "system":
		return fmt.Sprintf("the task %q has its own system prompt", r.Task)
	case r.Task == "checkpoints" && slices.Contains(instructionKeys, name):
		return `this task reads only "shards", each with its own "answer" if it asks a question`
	case !r.hasChecks():
		return cmp.Or(advice(key, otherTaskMistakes, instructionMistakes, commonMistakes),
			misspelling(key, append([]string{"check", "checks", "system"}, known...), all))
	case r.Task == "custom":
		return cmp.Or(advice(key, instructionMistakes, commonMistakes), misspelling(key, known, all),
			misspelledColumn(key, "check"))
	case noteKey().MatchString(name):
		return ""
	case r.Script.Goal != "" && strings.HasPrefix(key, "persona_") && !has(all, "persona"):
		return notSpelled("persona")
	default:
		return cmp.Or(advice(key, scriptMistakes, commonMistakes), misspelling(key, known, all),
			misspelledColumn(key, "user", "reply", "check"))
	}
}

func (r *Record) whyIgnoredInShard(name string, all []member) string {
	if slices.Contains(shardKeys, name) || name == "checks" && r.hasChecks() ||
		name == "answer" && r.Task == "checkpoints" {
		return ""
	}
	key := Key(name)
	why := advice(key, partMistakes, shardMistakes)
	switch {
	case r.Task == "checkpoints" && (why == inChecks || isNear(key, "answer", true)):
		return `a checkpoint's gold is read only from "answer"`
	case !r.hasChecks() && (why == inChecks || isNear(key, "checks", false)):
		return onlyChecks
	case isNear(key, "checks", false):
		return notSpelled("checks")
	}
	return cmp.Or(why, misspelling(key, shardKeys, all), advice(key, instructionMistakes, commonMistakes))
}

// whyIgnoredInTurn allows only keys that are plainly notes: any other is likely
// something that its author expects of the reply.
func whyIgnoredInTurn(name string, all []member) string {
	if slices.Contains(turnKeys, name) || noteKey().MatchString(name) {
		return ""
	}
	key := Key(name)
	return cmp.Or(advice(key, partMistakes, turnMistakes), misspelling(key, turnKeys, all), turnForm+`, and a "note"`)
}

// advice returns that of the first mistake that the key is, or "".
func advice(key string, lists ...[]mistake) string {
	for _, list := range lists {
		for _, m := range list {
			if m.name().MatchString(key) {
				return m.why
			}
		}
	}
	return ""
}

func notSpelled(known string) string { return fmt.Sprintf("it is not spelled %q", known) }

// misspelling says which of the known keys a key nearly is, or returns "".
func misspelling(key string, known []string, all []member) string {
	for _, k := range known {
		// Short words have too many neighbours. With "shards" beside it, "shares" is a word of its own.
		near := len(k) >= 5 && (isNear(key, k, false) || isNear(key, k, true) && !has(all, k))
		if near || len(k) > 2 && strings.ReplaceAll(key, "_", "") == strings.ReplaceAll(k, "_", "") {
			return notSpelled(k)
		}
	}
	return ""
}

// misspelledColumn is misspelling for numbered columns, such as "chek 2".
func misspelledColumn(key string, known ...string) string {
	name := strings.TrimRight(key, "0123456789")
	for _, k := range known {
		if name != key && isNear(strings.TrimSuffix(name, "_"), k, false) {
			return notSpelled(k + " " + key[len(name):])
		}
	}
	return ""
}

// isNear reports whether a is b, or b with one letter added, dropped, swapped
// with the next or, if replaced is true, replaced.
func isNear(a, b string, replaced bool) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return len(a)+len(b) <= 1 || swapped || replaced && len(a) == 1 && len(b) == 1
}
