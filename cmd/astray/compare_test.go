package main

import (
	"encoding/xml"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/testkit"
)

// failedCases returns the names of the failed tests in a JUnit file.
func (sh *shell) failedCases(name string) (failed []string) {
	sh.t.Helper()
	var suites struct {
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Name    string    `xml:"name,attr"`
			Failure *struct{} `xml:"failure"`
		} `xml:"testsuite>testcase"`
	}
	text, err := os.ReadFile(sh.path(name))
	if err == nil {
		err = xml.Unmarshal(text, &suites)
	}
	if err != nil || len(suites.Cases) == 0 {
		sh.t.Fatalf("%s has no test case: %v", name, err)
	}
	for _, c := range suites.Cases {
		if c.Failure != nil {
			failed = append(failed, c.Name)
		}
	}
	wantSame(sh.t, "the count of failures", suites.Failures, len(failed))
	return failed
}

func TestCompareGatesOnARegression(t *testing.T) {
	sh, server := sumsShell(t, 12, func(c testkit.Call) testkit.Answer {
		if c.Model == "worse" {
			return forgetfulAdder(c)
		}
		return shakyAdder(c)
	})
	for run, model := range map[string]string{"base": "m", "same": "m", "new": "worse"} {
		sh.ok("run", "--name", run, "--model", server.Model(model), "--data", "sums.jsonl", "--setting", "full,sharded", "--runs", "2")
	}
	gate := func(code int, base, next string, more ...string) output {
		return sh.exits(code, append([]string{"compare", base, next, "--max-regression", "5", "--junit", "out/gate.xml"}, more...)...)
	}

	wantText(t, gate(0, "base", "same").stdout, "no clear change", "could have", "The gate passed")
	wantSame(t, "failures", sh.failedCases("out/gate.xml"), nil)
	wantText(t, gate(3, "new", "base").stderr, "Performance in full") // though sharded rose
	wantSame(t, "failures", sh.failedCases("out/gate.xml"), []string{"performance in full"})
	wantText(t, sh.ok("compare", "new", "base").stdout, "it rose by")

	out := gate(3, "base", "new", "--format", "markdown")
	wantText(t, out.stdout, "| setting | task | instructions | base | new | change |", "| sharded | math | box-", "**The gate failed.")
	wantText(t, out.stderr, "it fell by", "The limit is 5")
	wantSame(t, "failures", sh.failedCases("out/gate.xml"), []string{"performance in sharded"})

	wantText(t, gate(3, "m", "worse", "--format", "json").stdout, `"outcome": "failed"`)
	wantText(t, sh.ok("compare", "base", "new").stdout, "it fell by")
	sh.ok("compare", "base", "new", "--max-regression", "100")

	sh.write("astray.yaml", "max-regression: 5\n")
	sh.exits(3, "compare", "base", "new")
}

func TestCompareNeverPassesOnTheFewThatWereScored(t *testing.T) {
	sh, server := sumsShell(t, 8, func(c testkit.Call) testkit.Answer {
		if c.Model == "broken" && !strings.Contains(c.Heard(), boxName(0)) {
			return testkit.Answer{Status: http.StatusInternalServerError, Text: "out of order"}
		}
		return carefulAdder(c)
	})
	sh.ok(runArgs(server, "--name", "base", "--setting", "sharded", "--runs", "1")...)
	sh.exits(1, "run", "--name", "new", "--model", server.Model("broken"), "--data", "sums.jsonl", "--setting", "sharded", "--runs", "1")
	out := sh.exits(3, "compare", "base", "new", "--max-regression", "5", "--junit", "gate.xml")
	wantText(t, out.stdout, "1 of 8 scored, 7 errors")
	wantText(t, out.stderr, "1 of 8 scored", "the limit is 5%")
	wantSame(t, "failures", sh.failedCases("gate.xml"), []string{"NEW is scored"})
}

func TestCompareRefusesBadInput(t *testing.T) {
	sh, server := sumsShell(t, 1, carefulAdder)
	sh.write("other.jsonl", invitationRecord)
	sh.ok(runArgs(server, "--runs", "1")...)
	sh.ok("run", "--model", server.Model("m"), "--data", "other.jsonl", "--runs", "1")
	for args, want := range map[string]string{
		"sums":                            "accepts 2 arg",
		"sums other":                      "no instruction in common",
		"sums typo":                       `no run or model "typo"`,
		"sums sums --max-regression -1":   "from 0 to 100",
		"sums sums --max-regression NaN":  "from 0 to 100",
		"sums sums --format csv":          "markdown",
		"sums sums --junit other.jsonl/x": "other.jsonl",
	} {
		wantText(t, sh.exits(2, append([]string{"compare"}, strings.Fields(args)...)...).stderr, want)
	}
}
