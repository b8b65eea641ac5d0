package math

import (
	"math/big"

	"github.com/astray-eval/astray/internal/dataset"
	"github.com/astray-eval/astray/internal/number"
	"github.com/astray-eval/astray/internal/task"
)

// A Question reads and grades replies to a request for one number.
type Question struct{ gold *big.Rat }

// NewQuestion prepares for replies to a request, whole or in shards.
func NewQuestion(_ string, _ []dataset.Shard, gold *big.Rat) *Question { return &Question{gold} }

// Read takes the reply's last number.
func (q *Question) Read(reply string) task.Reading {
	found := number.Find(reply)
	if kind := task.Classify(reply); len(found) == 0 || kind != task.Discussion {
		return task.Reading{Kind: kind, Sure: len(found) == 0}
	}
	return task.Reading{Kind: task.Attempt, Answer: number.Format(found[len(found)-1].Value)}
}

// Grade compares the last number in answer with the gold.
func (q *Question) Grade(answer string) task.Verdict {
	if found := number.Find(answer); len(found) > 0 && found[len(found)-1].Value.Cmp(q.gold) == 0 {
		return task.Verdict{Score: 1, Why: "equals " + number.Format(q.gold)}
	}
	return task.Verdict{Why: "expected " + number.Format(q.gold)}
}
