package compare

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/astray-eval/astray/internal/analysis/report"
)

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitMessage `xml:"failure"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes a test case for each check of the gate, and one that cannot
// fail for each other difference, so that failures agree with the exit code.
func WriteJUnit(w io.Writer, r *Result) error {
	suite := junitSuite{Name: "astray compare"}
	if r.Gate != nil {
		for _, check := range r.Gate.Checks {
			suite.add(check, r.Gate.Stops(check.Outcome))
		}
	}
	for _, c := range r.Comparisons {
		for _, d := range c.Differences {
			name, why := fmt.Sprintf("%s, %s (not gated)", d.Condition, d.Task), d.finding()
			if r.Gate != nil {
				why = d.movement() + "."
			}
			if r.Gate == nil || d.Task != report.AllTasks {
				suite.add(Check{Model: c.New.Model, Name: name, Outcome: Passed, Why: why}, false)
			}
		}
	}
	text, err := xml.MarshalIndent(struct {
		XMLName  xml.Name   `xml:"testsuites"`
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Suite    junitSuite `xml:"testsuite"`
	}{Tests: suite.Tests, Failures: suite.Failures, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, text)
	return err
}

func (s *junitSuite) add(check Check, fails bool) {
	c := junitCase{Class: check.Model, Name: check.Name, Output: check.Why}
	switch message := (&junitMessage{check.Why, check.Why}); {
	case fails:
		c.Failure, s.Failures = message, s.Failures+1
	case check.Outcome == Undecided:
		c.Skipped, s.Skipped = message, s.Skipped+1
	}
	s.Cases, s.Tests = append(s.Cases, c), s.Tests+1
}
