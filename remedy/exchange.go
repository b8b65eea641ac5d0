package remedy

// This file knows the chats that are not one request told in pieces.

var (
	// exchange sets up a chat in which each reply is a move, not a try at an answer.
	exchange = pattern(`^(let's|shall we|can we|i want to|we're|we are) (play|chat|talk|practi[cs]e|role-?play|pretend|do an? (\w+ )?(game|quiz))` +
		`|\b(role-?play\w*|act as|pretend (to be|you)|(quiz|test|interview|teach|tutor|coach) me|(practi[cs]e|chat|talk|play) (\w+ ){0,2}with me` +
		`|(everything|whatever|anything) (that )?i (say|write|type|send)|(whenever|each time|every time) i|one (\w+ )?at a time)\b` +
		`|^(be|you are|you're) (my|an?)\b|^(imagine|suppose|picture) (yourself|you are|you're)\b|^\w+( on)? the (role|persona) of\b|\bi('ll| will) (\w+ ){1,5}and you\b`)
	// itemTask is a short order with its material, after which more material is apt to come.
	itemTask = pattern(`^` + politely + `(translate|fix|correct|proofread|classify|label|rate|rewrite|rephrase|summari[sz]e|define|convert|continue)\b[^:\n]{0,60}: +[^\n]{1,200}$`)
	personal = pattern(`^(i|my|we|our)\b`)
	wanting  = pattern(`\b(need|want|would like|'d like|looking for|trying to|planning|going to|help|wonder\w*|curious|please|you (should|can|must))\b`)
)

// opensExchange reports whether the replies that follow the turn all stay of use.
func (u utterance) opensExchange() bool {
	return exchange().MatchString(u.gist) || itemTask().MatchString(u.gist)
}

// confides reports whether the turn tells of the user and asks for nothing.
func (u utterance) confides() bool {
	return personal().MatchString(u.gist) && len(sentences(u.text)) == 1 && !u.wants()
}

// wants reports whether the turn asks for something, if only by the way.
func (u utterance) wants() bool { return u.requests() || wanting().MatchString(u.gist) }
