package actions

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/actions/pycall"
	"github.com/astray-eval/astray/internal/task/settle"
	"github.com/astray-eval/astray/internal/text/lazyre"
	"github.com/astray-eval/astray/internal/text/prose"
	"github.com/astray-eval/astray/internal/transcript"
)

// Read takes any reply with a call for an attempt. It is unsure where prose
// parts the calls, since a later one may replace an earlier one.
func (p *problem) Read(reply string) task.Reading { return settle.OwnTurn(reply, p.read) }

func (p *problem) read(reply string) task.Reading {
	runs := p.scan(reply)
	if len(runs) == 0 {
		return task.Reading{Kind: task.Classify(reply), Sure: !p.mayHoldCall(reply)}
	}
	all, last := unite(runs), runs[len(runs)-1]
	cited := !slices.ContainsFunc(all, func(c call) bool { return !c.cited(reply) })
	if cited && settle.Confirms(reply) { // it may quote only some of the calls that stand
		return task.Reading{Kind: task.Classify(reply)}
	}
	calls := all
	if len(runs) > 1 {
		calls = unite(withoutAsides(reply, runs))
	}
	alone := len(last) == len(all) && len(calls) == len(all)
	unclear := slices.ContainsFunc(calls, func(c call) bool { return c.guessed || c.strange() })
	whole := !unclear && !mayHoldMore(reply, runs)
	// JSON that names none of the functions may be no call at all.
	onlyData := !slices.ContainsFunc(calls, func(c call) bool { return !c.respelled || p.functions[c.Name] != nil })
	sure := alone && whole && !cited && !onlyData
	return task.Reading{Kind: transcript.Attempt, Answer: spell(reply, calls), Sure: sure}
}

// ReadCalls takes native calls for the answer. It is unsure if the text has others.
func (p *problem) ReadCalls(text string, native []transcript.ToolCall) task.Reading {
	var calls run
	for _, c := range native {
		calls = append(calls, p.dataCall(c.Name, pycall.Value{Kind: pycall.String, Text: c.Arguments}))
	}
	if len(calls) == 0 {
		return p.Read(text)
	}
	all := unite(append([]run{calls}, p.scan(text)...))
	return task.Reading{Kind: transcript.Attempt, Answer: spell(text, calls), Sure: len(all) == len(calls)}
}

// withoutAsides drops the runs that a reply offers besides its answer, rejects or replaces.
func withoutAsides(reply string, runs []run) (kept []run) {
	from, keptRole := 0, settle.Plain
	for _, r := range runs {
		role := settle.RoleAfter(reply[min(from, r[0].start):r[0].start])
		from = r[len(r)-1].end
		switch {
		case kept == nil, keptRole == settle.Rejected && role != settle.Rejected, role == settle.Final && r[0].listed:
			kept, keptRole = []run{r}, role
		case !role.Aside(keptRole):
			kept = append(kept, r)
		}
	}
	return kept
}

// cited reports whether the call stands within a sentence, in no list.
func (c call) cited(reply string) bool {
	before := strings.TrimRight(reply[:c.start], "`* ")
	r, _ := utf8.DecodeLastRuneInString(before)
	return !c.listed && (unicode.IsLetter(r) || r == ',' && !strings.HasSuffix(before, "),"))
}

// strange reports whether the call has an argument in a notation that the rules
// do not know, as f(a: 1) and f({"a": 1}) have.
func (c call) strange() bool {
	return slices.ContainsFunc(c.Args, func(a pycall.Arg) bool {
		return a.Name == "" && (a.Value.Kind == pycall.Other || a.Value.Kind == pycall.Dict)
	})
}

// mayHoldCall reports whether text in which no call was found may have one in a
// form that the rules do not know: it names a function, and gives a parameter a value.
func (p *problem) mayHoldCall(text string) bool {
	for undotted, name := range p.undotted {
		if !strings.Contains(text, name) && !strings.Contains(text, undotted) {
			continue
		}
		if strings.ContainsAny(text, "{<|") || strings.Contains(text, "```") {
			return true
		}
		for _, m := range assignment().FindAllStringSubmatch(prose.Tail(text), -1) {
			if p.functions[name].property(m[1]+m[2]) != nil {
				return true
			}
		}
	}
	return false
}

var assignment = lazyre.New("(\\w+)[\"'`*]* *[:=]|--(\\w+)")

// mayHoldMore reports whether a reply with calls written as data has, besides
// them, what may be one more.
func mayHoldMore(reply string, runs []run) bool {
	var rest strings.Builder
	from, respelled := 0, false
	for _, c := range slices.Concat(runs...) {
		rest.WriteString(reply[min(from, c.start):c.start])
		from, respelled = c.end, respelled || c.respelled
	}
	return respelled && strings.Contains(rest.String()+reply[from:], "{")
}

// Merge lists the distinct calls of all the answers.
func (p *problem) Merge(answers []string) string {
	var texts []string
	seen := map[string]bool{}
	for _, answer := range answers {
		for _, c := range unite(p.scan(answer)) {
			if key := c.key(); c.err == nil && !seen[key] {
				seen[key] = true
				texts = append(texts, c.text)
			}
		}
	}
	return list(texts)
}

// spell returns the calls as one list: in the reply's own spelling, if that
// has them as one.
func spell(reply string, calls []call) string {
	texts := make([]string, len(calls))
	oneList := true
	for i, c := range calls {
		texts[i] = c.text
		oneList = oneList && c.listed && !c.respelled && (i == 0 || strings.TrimSpace(reply[calls[i-1].end:c.start]) == ",")
	}
	last := calls[len(calls)-1]
	if tail := strings.TrimLeft(reply[last.end:], ", \t\r\n"); oneList && strings.HasPrefix(tail, "]") {
		return reply[strings.LastIndexByte(reply[:calls[0].start], '[') : len(reply)-len(tail)+1]
	}
	if last.err != nil {
		return "[" + strings.Join(texts, ", ") // a bracket might complete it
	}
	return list(texts)
}

// unite joins the runs. A call that repeats one of an earlier run restates it,
// and counts once; within a run every call counts.
func unite(runs []run) []call {
	var calls []call
	kept := map[string]int{}
	for _, r := range runs {
		here := map[string]int{}
		for _, c := range r {
			key := c.key()
			if here[key]++; here[key] > kept[key] {
				kept[key]++
				calls = append(calls, c)
			}
		}
	}
	return calls
}

// key is the same for calls that differ only in spelling or in the order of arguments.
func (c call) key() string {
	args := make([]string, len(c.Args))
	for i, a := range c.Args {
		args[i] = a.Name + "=" + valueKey(a.Value)
	}
	slices.Sort(args)
	return c.Name + list(args)
}

func valueKey(v pycall.Value) string {
	switch v.Kind {
	case pycall.String, pycall.Name:
		return strconv.Quote(stringKey(v.Text))
	case pycall.Float:
		f, _ := strconv.ParseFloat(v.Text, 64) // the parser has checked it
		return strconv.FormatFloat(f, 'f', -1, 64)
	case pycall.List, pycall.Dict:
		items := make([]string, len(v.Items))
		for i, item := range v.Items {
			if items[i] = valueKey(item); v.Kind == pycall.Dict {
				items[i] = v.Keys[i].String() + ":" + items[i]
			}
		}
		if v.Kind == pycall.Dict {
			slices.Sort(items)
		}
		return list(items)
	}
	return v.Text
}
