package data

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var (
	shortNumbered   = lazyre.New(`^(?:(shard|wrong|assistant|user|reply)|(check)s?)_?0*(\d+)$`)
	numberedColumns = []string{"shard", "wrong", "assistant", "user", "reply", "check"}
)

// Key returns the name by which a column is known, whatever the case and spacing
// of its header: "Task ID" is task_id, and "Shard1" and "shard #01" are shard_1.
// A remark on one of our columns does not count: "Shard 1 (the goal)".
func Key(header string) string {
	if name, _, ok := strings.Cut(header, "("); ok && KnownColumn(Key(name)) {
		header = name
	}
	key := joinWords(header)
	if key == "taskid" {
		return "task_id"
	}
	return shortNumbered().ReplaceAllString(key, "${1}${2}_$3")
}

func joinWords(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	}), "_")
}

// Keys returns the [Key] of each of a table's headers. Beside a prompt, a goal or
// a persona is a note of the user's, and so its remark counts.
func Keys(headers []string) []string {
	keys := make([]string, len(headers))
	for i, header := range headers {
		keys[i] = Key(header)
	}
	if slices.Contains(keys, "prompt") || slices.Contains(keys, "question") {
		for i, key := range keys {
			if key == "goal" || key == "persona" {
				keys[i] = joinWords(headers[i])
			}
		}
	}
	return keys
}

// KnownColumn reports whether astray reads the column with the given [Key].
func KnownColumn(key string) bool {
	name, _ := splitNumbered(key)
	return name != "" || slices.Contains(recordKeys, key) || key == "reply"
}

// splitNumbered returns the parts of a key such as shard_2, or "" for any other key.
func splitNumbered(key string) (name string, number int) {
	name, digits, _ := strings.Cut(key, "_")
	if !slices.Contains(numberedColumns, name) || len(digits) > 6 {
		return "", 0
	}
	number, err := strconv.Atoi(digits)
	if err != nil {
		return "", 0
	}
	return name, number
}
