// Package safetext keeps text from models and data files from acting as
// anything but text.
package safetext

import (
	"strings"
	"unicode"
)

// Terminal replaces what a terminal would obey, but for newlines and tabs.
func Terminal(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

// Line returns s as one harmless line of at most limit characters.
func Line(s string, limit int) string {
	runes := []rune(Terminal(strings.Join(strings.Fields(s), " ")))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}

// Cell keeps a spreadsheet from taking s for a formula.
func Cell(s string) string {
	if trimmed := strings.TrimLeftFunc(s, unicode.IsSpace); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + s
	}
	return s
}
