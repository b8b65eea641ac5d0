package judge

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/astray-eval/astray/internal/task"
	"github.com/astray-eval/astray/internal/text/safetext"
)

// A Scale says what a reply is rated on. Max is the best rating, and is above Min.
type Scale struct {
	Criteria string
	Min, Max int
}

// A Rating is a reply's place on a [Scale].
type Rating struct {
	Value  float64 // a jury's mean
	Why    string
	Unsure bool // the jurors disagree, as [Mean] has it

	Low, High float64 // the least and the most that a judge gave
}

const ratePrompt = `You rate an assistant's latest reply by the criteria given after it. ` + aboutCase + `
First give your reason in a few sentences, naming any fault of the reply. Then give a score: a whole number from %d, the worst, to %d, the best.
Answer with one JSON object: {"reason": "...", "score": NUMBER}`

// The reason comes first also for a server that sorts the keys.
const rateSchema = `{"type": "object", "additionalProperties": false, "required": ["reason", "score"], "properties": {
	"reason": {"type": "string"}, "score": {"type": "integer"}}}`

// A mark is one judge's reply to ratePrompt.
type mark struct {
	Reason string      `json:"reason"`
	Score  json.Number `json:"score"` // which may come quoted
}

// Rate has the judge rate a reply on a scale.
func Rate(ctx context.Context, env task.Env, c Case, s Scale) (Rating, error) {
	q := Question{fmt.Sprintf(ratePrompt, s.Min, s.Max), c.quoted() + "Criteria: " + s.Criteria, rateSchema}
	marks, err := poll(ctx, env, q, func(m mark) error {
		if v, err := m.Score.Float64(); err != nil || v < float64(s.Min) || v > float64(s.Max) {
			return fmt.Errorf(`"score" must be a number from %d to %d`, s.Min, s.Max)
		}
		return nil
	})
	if err != nil {
		return Rating{}, fmt.Errorf("rating the reply: %w", err)
	}
	ratings := make([]Rating, len(marks))
	for i, m := range marks {
		v, _ := m.Score.Float64()
		ratings[i] = Rating{Value: v, Why: safetext.Line(m.Reason, maxReason), Low: v, High: v}
	}
	return Mean(env, ratings, float64(s.Max-s.Min)), nil
}
