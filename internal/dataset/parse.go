package dataset

import "encoding/json"

// Parse reads a record from its JSON object.
func Parse(raw []byte, pos Position) (*Record, error) {
	r := &Record{Raw: raw, Pos: pos}
	var f struct {
		ID     string `json:"task_id"`
		Task   string `json:"task"`
		Group  string `json:"group"`
		Shards []json.RawMessage
	}
	if err := r.Decode(&f); err != nil {
		return nil, err
	}
	r.ID, r.Task, r.Group = f.ID, f.Task, f.Group
	for i, raw := range f.Shards {
		s := struct {
			ID        int    `json:"shard_id"`
			Text      string `json:"shard"`
			Wrong     string `json:"wrong"`
			Assistant string `json:"assistant"`
		}{ID: i + 1}
		if json.Unmarshal(raw, &s.Text) != nil {
			if err := json.Unmarshal(raw, &s); err != nil {
				return nil, r.Errorf("shards", "%w", err)
			}
		}
		r.Shards = append(r.Shards, Shard(s))
	}
	return r, nil
}
