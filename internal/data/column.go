package data

import (
	"slices"
	"strings"
	"unicode"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

var shortNumbered = lazyre.New(`^(shard|wrong|assistant)_?0*(\d+)$`)

// Key returns the name by which a column is known, whatever the case and spacing
// of its header: "Task ID" is task_id, and "Shard1" and "shard #01" are shard_1.
// A remark on one of our columns does not count: "Shard 1 (the goal)".
func Key(header string) string {
	if name, _, ok := strings.Cut(header, "("); ok && KnownColumn(Key(name)) {
		header = name
	}
	words := strings.FieldsFunc(strings.ToLower(header), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.IsMark(r)
	})
	key := strings.Join(words, "_")
	if key == "taskid" {
		return "task_id"
	}
	return shortNumbered().ReplaceAllString(key, "${1}_$2")
}

// KnownColumn reports whether astray reads the column with the given [Key].
func KnownColumn(key string) bool {
	return slices.Contains(recordKeys, key) || key == "reply" || numberedColumn().MatchString(key)
}
