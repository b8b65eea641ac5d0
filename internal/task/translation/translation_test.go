package translation

import (
	"strings"
	"testing"

	"github.com/astray-eval/astray/internal/task/gradetest"
)

var record = gradetest.Fields{
	"document_de": "Eins.\nZwei.\nDrei.", "document_en": "One.\nTwo.\nThree.", "shards": []string{"Eins.", "Zwei.", "Drei."},
}

func TestWording(t *testing.T) {
	p := gradetest.Problem(t, Load, record)
	if got := p.Concat([]int{0, 2, 1}); got != p.Full() || !strings.HasSuffix(got, "\nEins.\nZwei.\nDrei.") {
		t.Errorf("shuffled chunks give %q, and the full request is %q", got, p.Full())
	}
	if got := p.Turn([]int{0, 1}); strings.Contains(got, "so far") || !strings.HasSuffix(got, "\nEins.\nZwei.") {
		t.Errorf("the first turn is %q", got)
	}
	if got := p.Turn([]int{1, 2}); !strings.Contains(got, "so far") || !strings.HasSuffix(got, "\n\nZwei.\nDrei.") {
		t.Errorf("a later turn is %q", got)
	}
}

func TestBothDocumentsAreNeeded(t *testing.T) {
	for _, field := range []string{"document_de", "document_en"} {
		if _, err := gradetest.Load(t, Load, record, gradetest.Fields{field: nil}); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("without %s: %v", field, err)
		}
	}
}
