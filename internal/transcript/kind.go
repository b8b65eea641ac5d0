package transcript

// A Kind is the sort of reply that a model gave.
type Kind string

// The seven kinds of reply.
const (
	Attempt       Kind = "answer_attempt" // a complete answer that could end the conversation
	Clarification Kind = "clarification"  // one short, specific question
	Interrogation Kind = "interrogation"  // several questions
	Discussion    Kind = "discussion"     // neither answers nor asks
	Hedge         Kind = "hedge"          // several answers under different assumptions
	Refuse        Kind = "refuse"
	Missing       Kind = "missing" // empty
)

// Kinds lists every kind. Stores keep a kind by its index here.
var Kinds = []Kind{Attempt, Clarification, Interrogation, Discussion, Hedge, Refuse, Missing}
