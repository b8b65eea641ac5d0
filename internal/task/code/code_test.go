package code

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/astray-eval/astray/internal/data"
	"github.com/astray-eval/astray/internal/data/file"
	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/task/code/sandbox"
	"github.com/astray-eval/astray/internal/testkit"
	"github.com/astray-eval/astray/internal/transcript"
)

type object = map[string]any

func needSandbox(t testing.TB) {
	t.Helper()
	if err := sandbox.Check(false); err != nil {
		t.Log(err)
		testkit.Missing(t, "Python with a sandbox")
	}
}

// testsJSON makes tests of inputs and outputs in turn.
func testsJSON(pairs ...string) string {
	var tests []object
	for i := 0; i < len(pairs); i += 2 {
		tests = append(tests, object{"input": pairs[i], "output": pairs[i+1]})
	}
	text, _ := json.Marshal(tests)
	return string(text)
}

// load makes a problem whose function, double, doubles a number, unless changes say otherwise.
func load(t testing.TB, changes object) (task.Problem, error) {
	t.Helper()
	fields := object{
		"task_id": "t", "task": "code", "shards": []string{"double it"}, "prompt": "def double(n):\n",
		"metadata": object{"func_name": "double"}, "public_test_cases": testsJSON("3", "6", "-5", "-10"),
	}
	maps.Copy(fields, changes)
	raw, _ := json.Marshal(fields)
	rec, err := data.Parse(raw, data.Position{})
	if err != nil {
		t.Fatal(err)
	}
	return Load(rec)
}

func mustLoad(t testing.TB, changes object) task.Problem {
	t.Helper()
	p, err := load(t, changes)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func grade(t testing.TB, p task.Problem, reply string) task.Verdict {
	t.Helper()
	reading := p.Read(reply)
	if reading.Kind != transcript.Attempt {
		return task.Verdict{Why: "no attempt"}
	}
	verdict, err := p.Grade(t.Context(), task.Env{}, reading.Answer)
	if err != nil {
		t.Error(err)
	}
	verdict.Unsure = verdict.Unsure || !reading.Sure
	return verdict
}

func fence(code string) string { return "```python\n" + code + "\n```\n" }

const right, wrong = "def g(n):\n    return 2 * n", "def g(n):\n    return n"

func TestRightSolutions(t *testing.T) {
	needSandbox(t)
	p := mustLoad(t, nil)
	for name, reply := range map[string]string{
		"helper and example":     fence("def add(a, b):\n    return a + b\n\ndef g(n):\n    return add(n, n)\n\nprint(g(3))"),
		"helper last":            fence("def g(n):\n    return h(n) * 2\ndef h(n):\n    return n"),
		"helper passed by name":  fence("def g(n):\n    return sum(map(h, [n, n]))\ndef h(n):\n    return n"),
		"parameter like entry":   fence("def g(n):\n    return h(n) * 2\ndef h(g):\n    return g"),
		"named function wins":    fence("def double(n):\n    return 2 * n\ndef show(n):\n    return str(double(n))"),
		"last of several":        fence("def a(n):\n    return 0\ndef b(n):\n    return 2 * n"),
		"recursive":              fence("def g(n):\n    return -g(-n) if n < 0 else n and 2 + g(n - 1)"),
		"deep recursion":         fence("@cache\ndef h(k):\n    return k and h(k - 1)\ndef g(n):\n    return 2 * n + h(400)+ d(30000)\ndef d(k):\n    return k and d(k - 1)"),
		"class":                  fence("class Solution:\n    def double(self, n: int) -> List[TreeNode]:\n        return 2 * n"),
		"class, other names":     fence("class Solution:\n    def __init__(self):\n        self.k = 2\n    def g(self, n):\n        return self.h(n) * self.k\n    def h(self, n):\n        return n\nprint(Solution().g(1))"),
		"main":                   fence(right + "\ndef main():\n    print(g(int(input())))\nmain()"),
		"tests":                  fence(right) + fence("import unittest\nclass TestG(unittest.TestCase):\n    def test_g(self):\n        self.assertEqual(g(1), 2)\nif __name__ == '__main__':\n    unittest.main()"),
		"false assertion":        fence(right + "\nassert g(1) == 3"),
		"endless example":        fence(right + "\nwhile True:\n    x = g(1)"),
		"table built at the top": fence("def g(n):\n    return T[2] * n\ndef table(k):\n    return list(range(k))\nT = table(5)"),
		"loop at the top":        fence("T = []\nfor i in range(3):\n    T.append(i)\ndef g(n):\n    return T[2] * n"),
		"implicit names":         fence("def g(n):\n    assert Counter('aa')['a'] == 2 and pow(2, 3, 5) == 3 and bisect([1], 1) == 1\n    return reduce(lambda a, b: a + b, chain([n], deque([n]))) * math.gcd(1, len(ascii_lowercase)) * len(re.findall('a', 'a'))"),
		"bisect as a module":     fence("def g(n):\n    return n * bisect.bisect_left([1, 2, 3], 3)"),
		"standard library":       fence("import hashlib, decimal, random, datetime, statistics, dataclasses\n@dataclasses.dataclass\nclass P:\n    x: int\ndef g(n):\n    hashlib.md5(b'').hexdigest()\n    return decimal.Decimal(P(n).x) * 2"),
		"unused missing import":  fence("import no_such_module\n" + right),
		"prints":                 fence("import os, sys\ndef g(n):\n    print('{\"value\": 0}', flush=True)\n    os.write(1, b'x\\n' * 99999)\n    sys.__stdout__.write('y')\n    return 2 * n"),
		"lambda":                 fence("g = lambda n: 2 * n"),
		"blocks":                 fence("import operator") + "then" + "\n" + fence("def h(n):\n    return operator.mul(n, 2)") + fence("def g(n):\n    return h(n)") + fence(">>> g(1)\n2"),
		"import afterwards":      fence("def g(n):\n    return operator.mul(n, 2)") + "You need:\n" + fence("import operator"),
		"corrected":              fence(wrong) + "No, rather:\n" + fence(right),
		"broken, then corrected": fence("def g(n:\n    return") + fence(right),
		"excerpt":                fence("def g(n):\n    m = 2\n    return m * n") + fence("def g(n):\n    m = 2") + fence("def g(n):"),
		"in a list":              "1. Code:\n   ```py\n   def g(n):\n       return 2 * n\n   ```\n2. Done",
		"unclosed":               "Here: ```python\n" + right,
		"glued fence":            "```\n" + right + "```\nThat is all.",
		"fence in a docstring":   fence("def g(n):\n    '''\n    ```\n    g(1)\n    ```\n    '''\n    return 2 * n"),
		"no fence":               "Sure, here it is:\n\n" + right + "\n\nIt doubles n, doesn't it?",
		"CRLF":                   strings.ReplaceAll(fence(right), "\n", "\r\n"),
		"shell block":            "```bash\npip install x\n```\n" + fence(right),
	} {
		if v := grade(t, p, reply); v.Score != 1 {
			t.Errorf("%s: %s", name, v.Why)
		}
	}
}

func TestAReplyMayRelyOnThePromptsCode(t *testing.T) {
	needSandbox(t)
	p := mustLoad(t, object{"prompt": "import operator\n\ndef twice(n):\n    return n + n\n\ndef double(n):\n"})
	if v := grade(t, p, "def double(n):\n    return operator.pos(twice(n))"); v.Score != 1 {
		t.Error(v.Why)
	}
	if v := grade(t, p, "def g(a, b):\n    return a"); v.Score != 0 {
		t.Errorf("the prompt's helper was taken for the answer: %s", v.Why)
	}
}

func TestWrongSolutionsSayWhy(t *testing.T) {
	needSandbox(t)
	p := mustLoad(t, nil)
	for _, c := range []struct{ reply, why string }{
		{fence("def g(n):\n    return abs(2 * n)"), "test 2: g(-5): expected -10, but got 10"},
		{fence(right) + fence(wrong), "got 3"},
		{fence(right) + fence("def g(n):\n    return (2 *"), "SyntaxError"},
		{fence("def g(n):\n    return n / 0"), "raised ZeroDivisionError: division by zero (line 2)"},
		{fence("def g(n):\n    print(2 * n)"), "got null"},
		{fence("def g(n):\n    return str(2 * n)"), `got "6"`},
		{fence("def g(n):\n    return {2 * n}"), "got {6}"},
		{fence("import no_such_module as m\ndef g(n):\n    return m.f(n)"), "No module named 'no_such_module'"},
		{fence("class A:\n    def __eq__(self, other):\n        return True\ndef g(n):\n    return A()"), "got <solution.A"},
		{fence("import os\ndef g(n):\n    print('{\"value\": %d}' % (2 * n), flush=True)\n    os._exit(0)"), "exited with status 0"},
		{fence("def g(n):\n    raise SystemExit(0)"), "SystemExit"},
		{fence("def g(n):\n    return g(n)"), "RecursionError"},
		{fence("def g(n):\n    return len(bytes(4 << 30))"), "MemoryError"},
		{fence("def g(n):\n    raise ValueError('\\x1b[2J')"), "ValueError: \ufffd[2J"},
	} {
		if v := grade(t, p, c.reply); v.Score != 0 || !strings.Contains(v.Why, c.why) {
			t.Errorf("%s\ngot %+v, want 0 with %q", c.reply, v, c.why)
		}
	}
}

func TestRepliesWithNoCode(t *testing.T) {
	p := mustLoad(t, nil)
	for reply, want := range map[string]transcript.Kind{
		"":                              transcript.Missing,
		"Should I use def or a lambda?": transcript.Clarification,
		"Is this the shape?\n" + fence("def g(n: int) -> int:\n    \"\"\"Doubles.\"\"\"\n    pass  # later"): transcript.Clarification,
		"For example\n" + fence("g(3)  # 6"): transcript.Discussion,
	} {
		if got := p.Read(reply).Kind; got != want {
			t.Errorf("Read(%q) is %s, want %s", reply, got, want)
		}
	}
}

func TestValuesCompareAsInPython(t *testing.T) {
	needSandbox(t)
	for _, c := range []struct {
		value, want string
		score       float64
	}{
		{"(1, [(2, 'é')])", `[1, [[2, "\u00e9"]]]`, 1},
		{"{'b': None, 1: 2.0}", `{"1": 2, "b": null}`, 1},
		{"0.1 + 0.2", "0.3", 1},
		{"0.3001", "0.3", 0},
		{"True", "1", 1},
		{"None", "false", 0},
		{"[]", "{}", 0},
		{"[1, 2]", "[2, 1]", 0},
		{"10**30", "1" + strings.Repeat("0", 30), 1},
		{"10**30 + 1", "1" + strings.Repeat("0", 30), 0},
		{"1e30", "1" + strings.Repeat("0", 30), 0},
		{"10**5000", "1" + strings.Repeat("0", 5000), 1},
		{"-math.inf", "-Infinity", 1},
		{"math.nan", "0.0", 0},
	} {
		p := mustLoad(t, object{"public_test_cases": testsJSON("", c.want)})
		if v := grade(t, p, "def g():\n    return "+c.value); v.Score != c.score {
			t.Errorf("%s against %.40s: %+v", c.value, c.want, v)
		}
	}
}

func TestExpectedOutputsStayOutside(t *testing.T) {
	needSandbox(t)
	p := mustLoad(t, object{"public_test_cases": testsJSON(`"in-7f3a"`, `"out-7f3a"`)})
	const search = `import gc, sys
def g(s):
    frames = [sys._getframe(i).f_locals for i in range(4)]
    seen = repr([frames, gc.get_referents(*frames), sys.argv, getattr(sys, "orig_argv", "")])
    return [word + "-7f3a" in seen for word in ("in", "out")]`
	if v := grade(t, p, fence(search)); !strings.Contains(v.Why, "got [true, false]") {
		t.Errorf("a search of the harness should find the input alone: %s", v.Why)
	}
}

func TestThreadsEventLoopsAndTimeZonesWork(t *testing.T) {
	needSandbox(t)
	p := mustLoad(t, nil)
	solutions := []string{`from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
def g(n):
    all_there = Barrier(16)
    def work(i):
        all_there.wait()
        return len([0] * 99999) and n
    with ThreadPoolExecutor(16) as pool:
        return sum(pool.map(work, range(16))) // 8`, `import asyncio
async def one(n):
    await asyncio.sleep(0.001)
    return await asyncio.to_thread(int, n)
async def both(n):
    return sum(await asyncio.gather(one(n), one(n)))
def g(n):
    return asyncio.run(both(n))`}
	if sandbox.HasTimeZones() {
		solutions = append(solutions, `from datetime import datetime
from zoneinfo import ZoneInfo
def g(n):
    return n * (datetime(2024, 7, 1, tzinfo=ZoneInfo('Europe/Oslo')).utcoffset().seconds // 3600)`)
	}
	for _, code := range solutions {
		for range 5 {
			if v := grade(t, p, fence(code)); v.Score != 1 || v.Unsure {
				t.Fatalf("%s\ngot %+v", code, v)
			}
		}
	}
}

func TestWhatIsForbiddenIsNamed(t *testing.T) {
	needSandbox(t)
	p := mustLoad(t, nil)
	for statement, want := range map[string]string{
		"import socket; socket.socket()":                         "the network",
		"import subprocess, sys; subprocess.run(sys.executable)": "starting processes",
		"import multiprocessing; multiprocessing.Pool(2)":        "starting processes",
		"open(r'" + t.TempDir() + "/notes', 'w')":                "files outside",
	} {
		v := grade(t, p, fence("def g(n):\n    "+statement+"\n    return 2 * n"))
		if v.Score != 0 || !v.Unsure || !strings.Contains(v.Why, "the sandbox forbids "+want) {
			t.Errorf("%s: got %+v", statement, v)
		}
	}
}

func TestWhichVersionCounts(t *testing.T) {
	needSandbox(t)
	p := mustLoad(t, nil)
	const helper, main = "def h(n):\n    return n", "def g(n):\n    return 2 * h(n)"
	for reply, sure := range map[string]bool{
		fence(right) + "For comparison, my earlier, buggy version was:\n" + fence(wrong):         false,
		fence(right) + "Before the fix it read:\n" + fence(wrong):                                false,
		fence(right) + "If you want it unscaled:\n" + fence("def same(n):\n    return n"):        false,
		fence(right) + fence("# Wrong: it forgets the factor\n"+wrong):                           false,
		fence(right + "\n\n# A common mistake\n" + wrong):                                        false,
		right + "\n\nDon't write this:\n\n" + wrong:                                              false,
		"Your original code:\n" + fence(wrong) + "Fixed:\n" + fence(right):                       false,
		fence(main) + "If you lack the helper:\n" + fence(helper):                                false,
		fence(helper) + "If we put that to use:\n" + fence(main):                                 false,
		fence(wrong + "\n" + right):                                                              false,
		fence("def a(n):\n    return 0\n" + right):                                               false,
		fence(right) + "Zum Vergleich:\n" + wrong:                                                false,
		fence(helper + "\n" + main):                                                              true,
		fence("def double(n):\n    return 2 * n\n" + wrong):                                      true,
		fence(right) + "\nHuman: now leave it as it is\n\nAssistant:\n" + fence(wrong):           true,
		fence(right) + "<|eot_id|><|start_header_id|>user<|end_header_id|>\n" + fence(wrong):     true,
		fence("def g(n):\n    \"\"\"\nUser: 1\nAssistant: 2 </s>\n    \"\"\"\n    return 2 * n"): true,
	} {
		if v := grade(t, p, reply); v.Score != 1 || v.Unsure == sure {
			t.Errorf("%s\ngot %+v, want 1, sure: %v", reply, v, sure)
		}
	}
}

func TestOnlyAReplyWithNoCodeIsSurelyNoAttempt(t *testing.T) {
	p := mustLoad(t, nil)
	for reply, sure := range map[string]bool{
		"That function still works.":                        true,
		"You're welcome!":                                   true,
		"Change the last line to\n" + fence("return 2 * n"): false,
		"```js\nconst g = n => 2 * n\n```":                  false,
	} {
		if r := p.Read(reply); r.Kind == transcript.Attempt || r.Sure != sure {
			t.Errorf("%q reads as %+v", reply, r)
		}
	}
}

func TestLoadDoesNotChangeScores(t *testing.T) {
	needSandbox(t)
	defer func(old time.Duration) { cpuLimit = old }(cpuLimit)
	cpuLimit = 500 * time.Millisecond // far less than the 8 take together
	busy := "import time\ndef g(n):\n    end = time.process_time() + 0.3\n    while time.process_time() < end:\n        pass\n    return 2 * n"
	p := mustLoad(t, object{"public_test_cases": testsJSON("3", "6")})
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			if v := grade(t, p, busy); v.Score != 1 {
				t.Error(v.Why)
			}
		})
	}
	if v := grade(t, p, "def g(n):\n    while True: pass"); v.Score != 0 || !strings.Contains(v.Why, "of CPU") {
		t.Errorf("an endless loop got %+v", v)
	}
	wg.Wait()
}

func TestCancellingIsAnErrorNotAScore(t *testing.T) {
	needSandbox(t)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err := mustLoad(t, nil).Grade(ctx, task.Env{}, "import time\ndef g(n):\n    time.sleep(99)")
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func pack(pickle []byte) string {
	var b bytes.Buffer
	w := zlib.NewWriter(&b)
	_, _ = w.Write(pickle)
	_ = w.Close()
	return base64.StdEncoding.EncodeToString(b.Bytes())
}

func pickled(text string) []byte {
	return append(binary.LittleEndian.AppendUint32([]byte("\x80\x03X"), uint32(len(text))), text+"q\x00."...)
}

func TestPrivateTests(t *testing.T) {
	needSandbox(t)
	tests := testsJSON("100", "7")
	for _, private := range []any{tests, json.RawMessage(tests), pack(pickled(tests))} {
		if v := grade(t, mustLoad(t, object{"private_test_cases": private}), right); !strings.HasPrefix(v.Why, "test 3: g(100)") {
			t.Errorf("%v: got %+v", private, v)
		}
	}
}

func TestBadRecords(t *testing.T) {
	needSandbox(t)
	for want, changes := range map[string]object{
		`"prompt": missing`:      {"prompt": nil},
		"func_name":              {"metadata": nil},
		"any code would pass":    {"public_test_cases": "[]"},
		"one JSON argument":      {"public_test_cases": testsJSON("1, 2", "3")},
		"output must be JSON":    {"public_test_cases": testsJSON("1", "True")},
		"other than one string":  {"private_test_cases": pack([]byte("cbuiltins\nlen\n(S'x'\ntR."))},
		"more than the limit":    {"private_test_cases": pack([]byte("\x80\x03X\xff\xff\xff\xff"))},
		"fails its own tests: t": {"reference_solution": wrong},
	} {
		p, err := load(t, changes)
		if err == nil {
			_, err = p.Check(t.Context(), task.Env{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := mustLoad(t, object{"reference_solution": right}).Check(t.Context(), task.Env{}); err != nil {
		t.Error(err)
	}
}

func TestSharedCases(t *testing.T) {
	records, err := file.Load(testkit.Shared(t, "instructions", "code.json"))
	if err != nil {
		t.Fatal(err)
	}
	needSandbox(t)
	problems := map[string]task.Problem{}
	for _, rec := range records {
		if problems[rec.ID], err = Load(rec); err != nil {
			t.Fatal(err)
		}
		if _, err := problems[rec.ID].Check(t.Context(), task.Env{}); err != nil {
			t.Error(err)
		}
	}
	cases, err := file.ReadObjects(testkit.Shared(t, "cases", "code.jsonl"))
	if err != nil || len(cases) == 0 {
		t.Fatalf("%d cases: %v", len(cases), err)
	}
	agreed := 0
	for _, o := range cases {
		var c struct {
			ID     string `json:"task_id"`
			Reply  string
			Expect float64
		}
		if err := json.Unmarshal(o.Raw, &c); err != nil {
			t.Fatal(err)
		}
		if v := grade(t, problems[c.ID], c.Reply); v.Score != c.Expect || v.Unsure {
			t.Errorf("%s: got %+v, want a sure %v", o.Pos, v, c.Expect)
			continue
		}
		agreed++
	}
	t.Logf("agreed on %d of %d", agreed, len(cases))
}

func FuzzRead(f *testing.F) {
	f.Add(fence(right) + "text\n" + right)
	f.Add("  ~~~py\n def f(\n'''```")
	p := mustLoad(f, nil)
	f.Fuzz(func(t *testing.T, reply string) {
		if r := p.Read(reply); (r.Kind == transcript.Attempt) != (r.Answer != "") {
			t.Errorf("Read(%q) = %+v", reply, r)
		}
	})
}
