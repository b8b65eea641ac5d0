package store

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"strings"

	"github.com/astray-eval/astray/internal/transcript"
)

// Search returns, for each of the conversations in which the user or the model
// says text in any letter case, the first message that does. A tool call and its
// result count as a message.
func (s *Store) Search(ctx context.Context, ids []int64, text string) (map[int64]string, error) {
	return s.search(ctx, ids, text, `SELECT conversation, CAST(turn AS BLOB) FROM turns
		WHERE conversation IN (SELECT value FROM json_each(?)) ORDER BY conversation, number`)
}

// SearchLogged is [Store.Search] for the conversations of an audit.
func (s *Store) SearchLogged(ctx context.Context, ids []int64, text string) (map[int64]string, error) {
	return s.search(ctx, ids, text, `SELECT logged.id, CAST(turn.value AS BLOB) FROM logged, json_each(text, '$.turns') turn
		WHERE logged.id IN (SELECT value FROM json_each(?))`)
}

// search takes a query for the turns of some conversations, each with its conversation's id.
func (s *Store) search(ctx context.Context, ids []int64, text, query string) (map[int64]string, error) {
	text = strings.ToLower(text)
	list, _ := json.Marshal(ids) // numbers and strings always encode
	quoted, _ := json.Marshal(text)
	stored := quoted[1 : len(quoted)-1]
	found := make(map[int64]string)
	err := s.each(ctx, func(rows *sql.Rows) error {
		var id int64
		var raw sql.RawBytes
		if err := rows.Scan(&id, &raw); err != nil || found[id] != "" || !bytes.Contains(bytes.ToLower(raw), stored) {
			return err
		}
		var t transcript.Turn
		if err := json.Unmarshal(raw, &t); err != nil {
			return err
		}
		messages := []string{t.User}
		for _, step := range t.Steps {
			messages = append(messages, step.Text, step.Reasoning)
			for _, call := range step.Calls() {
				messages = append(messages, call.Name+" "+call.Arguments+" "+call.Result)
			}
		}
		for _, message := range messages {
			if strings.Contains(strings.ToLower(message), text) {
				found[id] = message
				break
			}
		}
		return nil
	}, query, string(list))
	return found, err
}
