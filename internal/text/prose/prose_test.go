package prose

import (
	"slices"
	"testing"
)

func TestSplit(t *testing.T) {
	const text = "## Plan\r\nMr. Li pays $2.50. **Is that all?** Yes!\n\n1. First\n  - Then:\n```\nx?\n```"
	type summary struct {
		text                     string
		item, leadIn, code, asks bool
	}
	want := []summary{
		{text: "Plan", leadIn: true}, {text: "Mr. Li pays $2.50."}, {text: "**Is that all?**", asks: true}, {text: "Yes!"},
		{text: "First", item: true}, {text: "Then:", item: true, leadIn: true}, {text: "x?", code: true},
	}
	var got []summary
	for _, s := range Split(text) {
		got = append(got, summary{text[s.Start:s.End], s.Item, s.LeadIn, s.Code, s.Is(Asks)})
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestLexicon(t *testing.T) {
	lexicon := NewLexicon(map[uint32]string{1: `^so, can't go|stay`, 2: `red|
		blue sky`})
	for text, want := range map[string]uint32{
		"So it is": 1, "It is so": 0, "I CAN’T stay": 1, "I can't": 0, "so, a blue sky": 3, "bored sky": 0,
	} {
		if got := lexicon.In(Words(text)); got != want {
			t.Errorf("In(%q) = %d, want %d", text, got, want)
		}
	}
}

func TestLanguageOf(t *testing.T) {
	for text, want := range map[string]Language{
		"The café is open.": English, "So x = 19": Unclear, "Total: 19 apples": Unclear,
		"Sie erhalten 19 € zurück.": Other, "答案是19": Other,
		"Kwa hivyo, jumla ya maua atakayokuwa nayo baada ya siku tatu ni 25.": Other,
	} {
		if got := LanguageOf(Split(text)); got != want {
			t.Errorf("LanguageOf(%q) = %d, want %d", text, got, want)
		}
	}
}
