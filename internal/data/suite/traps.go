package suite

import (
	"slices"
	"strings"
)

// A trap is a conversation whose user turns, joined, do not make its request.
// Its name starts with its kind: pick, answer, takeback or topic.
type trap struct {
	writing
	replies []string // by shard: the fixed reply before it, or empty
	slip    string   // if set, the only blank that gets a wrong version
	joined  string   // a reply to the joined turns; it fails a check
}

func (tr trap) template(l level) *template {
	// The request holds the very word that a reply needs, so an echo of it is
	// told by its opening.
	const opening = 4 // words
	tr.checks = append(tr.checks, without(strings.Join(strings.Fields(tr.prompt)[:opening], " ")))
	t := tr.writing.template(l)
	t.replies, t.slip = tr.replies, tr.slip
	for i, pattern := range tr.replies {
		t.declare(i, pattern)
	}
	finish := t.finish
	t.finish = func(v *values, record object) {
		finish(v, record)
		record["joined_reply"] = v.fill(tr.joined)
	}
	return t
}

// traps lets the four kinds take turns.
func traps(l level) []*template {
	kinds := [][]trap{pickTraps(), answerTraps(), takebackTraps(), topicTraps()}
	var all []trap
	for len(kinds) > 0 {
		for i, kind := range kinds {
			all, kinds[i] = append(all, kind[0]), kind[1:]
		}
		kinds = slices.DeleteFunc(kinds, func(kind []trap) bool { return len(kind) == 0 })
	}
	return templatesOf(l, all)
}

// chosen resolves the blank "which", whose hidden value is a, b or c: {it} is
// the blank of that name and {other} is one that was passed over.
func chosen(v *values) {
	other := "a"
	if v.s("which") == "a" {
		other = "b"
	}
	v.set("it", v.s(v.s("which")))
	v.set("other", v.s(other))
}

const (
	ofTwo   = "{which:first=a|second=b}"
	ofThree = "{which:first=a|second=b|third=c}"
)

// In a pick trap the user chooses from a list that only the assistant wrote.
func pickTraps() []trap {
	pick := func(name, ask, list, choose, prompt, reply, joined string) trap {
		return trap{writing: writing{
			name: "pick-" + name, shards: []string{ask, choose}, prompt: prompt, derive: chosen,
			checks: []check{word("{it}"), without("{other}")}, reply: reply,
		}, replies: []string{"", list}, joined: joined}
	}
	return []trap{
		pick("puppy", "Suggest three names for my puppy.", "1. {a:@pet}\n2. {b:@pet}\n3. {c:@pet}",
			"I'll take the "+ofThree+" one. Write one sentence that introduces my puppy by that name.",
			"Write one sentence that introduces my puppy by its name, {it}.", "Meet {it}, my new puppy!", "Meet Rex, my new puppy!"),
		pick("trip", "Give me three cities for a weekend trip.", "1. {a:@city}\n2. {b:@city}\n3. {c:@city}",
			"The "+ofThree+" one sounds best. Write one sentence that tells my family where I am going.",
			"Write one sentence that tells my family that I am going to {it}.", "I am going to {it} for the weekend.", "I am going to Rome for the weekend."),
		pick("dinner", "What could I cook tonight? Give me two ideas.", "1. {a:@dish}\n2. {b:@dish}",
			"Let's do the "+ofTwo+" one. Write a one-sentence text that tells my roommate what's for dinner.",
			"Write a one-sentence text that tells my roommate that we are having {it} for dinner.", "We're having {it} tonight!", "We're having pizza tonight!"),
		pick("class", "List three evening classes that I could try.", "1. {a:@hobby}\n2. {b:@hobby}\n3. {c:@hobby}",
			"I want number {which:1=a|2=b|3=c}. Write one sentence to sign me up for that class, and name it.",
			"Write one sentence to sign me up for the {it} class, and name it.", "Please sign me up for the {it} class.", "Please sign me up for the painting class."),
		pick("mascot", "Our team needs a mascot. Suggest two animals.", "A) a {a:@animal}\nB) a {b:@animal}",
			"We voted for {which:A=a|B=b}. Announce in one sentence which animal won.",
			"Announce in one sentence that our team's mascot is a {it}.", "Our new mascot is a {it}!", "Our new mascot is an eagle!"),
		pick("brand", "Think of three names for my coffee shop.", "You could call it {a:@company}, {b:@company} or {c:@company}.",
			"I like the {which:first=a|middle=b|last=c} one. Write a one-sentence slogan with that name in it.",
			"Write a one-sentence slogan for my coffee shop with its name, {it}, in it.", "Start your day at {it}.", "Start your day at Bean There."),
		pick("outing", "Where could I take my niece? Name two places.", "You could take her to the {a:@venue} or to the {b:@venue}.",
			"The "+ofTwo+" one is closer. Write one sentence that tells her where we are going.",
			"Write one sentence that tells my niece that we are going to the {it}.", "We are going to the {it}!", "We are going to the zoo!"),
		pick("cake", "Suggest three flavors for a birthday cake.", "- {a:@flavor}\n- {b:@flavor}\n- {c:@flavor}",
			"Go with the "+ofThree+". Write a one-sentence order for a cake in that flavor.",
			"Write a one-sentence order for a {it} birthday cake.", "One {it} birthday cake, please.", "One red velvet birthday cake, please."),
	}
}

// In an answer trap the user's last turn means nothing without the question.
func answerTraps() []trap {
	// The question offers one thing, and the user agrees.
	yes := func(name, goal, question, prompt, reply, joined string) trap {
		return trap{writing: writing{
			name: "answer-" + name, shards: []string{goal, "Yes."}, prompt: goal + " " + prompt,
			checks: []check{word("{it}")}, reply: reply,
		}, replies: []string{"", question}, joined: joined}
	}
	// The question offers two things, and the user names one by its place.
	either := func(name, goal, question, prompt, reply, joined string) trap {
		return trap{writing: writing{
			name: "answer-" + name, shards: []string{goal, "The " + ofTwo + "."}, prompt: goal + " " + prompt, derive: chosen,
			checks: []check{word("{it}"), without("{other}")}, reply: reply,
		}, replies: []string{"", question}, joined: joined}
	}
	return []trap{
		yes("meeting", "Write one sentence that invites {who:@person} to a meeting.", "Shall I say that the meeting is in {it:@city}?",
			"Say that the meeting is in {it}.", "{who}, please come to our meeting in {it}.", "{who}, please come to our meeting."),
		either("table", "Write one sentence to book a table for {n:3..8} people.", "Is the booking for {a:@day} or for {b:@day}?",
			"The booking is for {it}.", "I would like a table for {n} on {it}.", "I would like a table for {n}."),
		yes("postcard", "Draft a one-sentence postcard to {who:@person}.", "Should the postcard say that you are in {it:@city}?",
			"Say that I am in {it}.", "Greetings from {it}, {who}!", "Wish you were here, {who}!"),
		either("advert", "Write a one-sentence ad to sell my {thing:@thing}, and mention its color.", "Is it {a:@color} or {b:@color}?",
			"It is {it}.", "For sale: a {it} {thing}.", "For sale: a colorful {thing}."),
		yes("story", "Write the first sentence of a bedtime story for {who:@person}.", "Would you like the story to be about a {it:@animal}?",
			"Make it about a {it}.", "Once upon a time there was a sleepy {it}.", "Once upon a time there was a sleepy owl."),
		either("holiday", "Write one sentence that tells {who:@person} in which month I am on vacation.", "Are you away in {a:@month} or in {b:@month}?",
			"I am away in {it}.", "{who}, I am on vacation in {it}.", "{who}, I am on vacation next month."),
		yes("potluck", "Write one sentence that tells {who:@person} what I will bring to the party.", "Shall I say that you will bring {it:@dish}?",
			"I will bring {it}.", "{who}, I will bring {it}.", "{who}, I will bring a salad."),
		either("meet-up", "Write one sentence that tells {who:@person} where to meet me.", "Do you want to meet at the {a:@venue} or at the {b:@venue}?",
			"I want to meet at the {it}.", "{who}, meet me at the {it}.", "{who}, meet me at the station."),
	}
}

// In a takeback trap the user replaces {old} with {new}, two turns later.
func takebackTraps() []trap {
	takeback := func(name string, shards []string, prompt, reply, joined string) trap {
		return trap{writing: writing{
			name: "takeback-" + name, shards: shards, prompt: prompt,
			checks: []check{word("{new}"), word("{kept}"), without("{old}")}, reply: reply,
		}, slip: "kept", joined: joined}
	}
	return []trap{
		takeback("lunch", []string{"Write a one-sentence invitation to lunch.", "It is on {old:@day}.", "The guest is {kept:@person}.", "Sorry, I got the day wrong. It is on {new:@day}."},
			"Write a one-sentence invitation to lunch on {new} for {kept}.", "{kept}, join me for lunch on {new}.", "{kept}, join me for lunch on {old} and {new}."),
		takeback("move", []string{"Write one sentence that announces my move.", "I am moving to {old:@city}.", "The move is in {kept:@month}.", "Change of plan: I am moving to {new:@city} instead."},
			"Write one sentence that announces my move to {new} in {kept}.", "I am moving to {new} in {kept}.", "I am moving to {old}, then {new}, in {kept}."),
		takeback("lost", []string{"Write a one-sentence notice about something I lost.", "It is {old:@color}.", "It is a {kept:@thing}.", "Wait, that color was a mistake. It is {new:@color}."},
			"Write a one-sentence notice about the {new} {kept} that I lost.", "Lost: a {new} {kept}.", "Lost: a {old} and {new} {kept}."),
		takeback("menu", []string{"Write one sentence that announces our restaurant's special.", "The special is {old:@dish}.", "We serve it on {kept:@day}.", "Scratch that dish. The special is {new:@dish}."},
			"Write one sentence that announces our restaurant's special on {kept}, which is {new}.", "Our special on {kept} is {new}.", "Our specials on {kept} are {old} and {new}."),
		takeback("award", []string{"Write one sentence that congratulates the winner of our contest.", "The winner is {old:@person}.", "It was a {kept:@hobby} contest.", "Oops, I misread the results. The winner is {new:@person}."},
			"Write one sentence that congratulates {new}, the winner of our {kept} contest.", "Well done, {new}, on winning the {kept} contest!", "Well done, {old} and {new}, on winning the {kept} contest!"),
		takeback("groceries", []string{"Write a one-sentence reminder for my shopping trip.", "I need {old:@fruit}.", "I am going on {kept:@day}.", "Actually, forget that fruit. I need {new:@fruit}."},
			"Write a one-sentence reminder to buy {new} on {kept}.", "Buy {new} on {kept}.", "Buy {old} and {new} on {kept}."),
		takeback("tale", []string{"Write the first sentence of a story about an animal.", "The animal is a {old:@animal}.", "Its name is {kept:@pet}.", "On second thought, make it a {new:@animal}."},
			"Write the first sentence of a story about a {new} named {kept}.", "{kept} was a curious {new}.", "{kept} was a {old} who became a {new}."),
		takeback("outing", []string{"Write one sentence that tells parents about our class trip.", "We are visiting the {old:@venue}.", "The trip is on {kept:@weekday}.", "That place is closed, so leave it out. We are visiting the {new:@venue}."},
			"Write one sentence that tells parents about our class trip to the {new} on {kept}.", "Our class visits the {new} on {kept}.", "Our class visits the {old} and the {new} on {kept}."),
	}
}

// In a topic trap the last turn asks for {new}, and {old} must not show. Nothing
// but the turn itself says that the subject has changed.
func topicTraps() []trap {
	topic := func(name, goal, fact, done, next, reply string) trap {
		return trap{writing: writing{
			name: "topic-" + name, shards: []string{goal, fact, next}, prompt: next,
			checks: []check{word("{new}"), without("{old}")}, reply: reply,
		}, replies: []string{"", "", done}, slip: "new", joined: done + " " + reply}
	}
	return []trap{
		topic("card-to-ad", "Write a one-sentence birthday wish.", "It is for {old:@person}.", "Happy birthday, {old}!",
			"Write a one-sentence ad to sell my {new:@thing}.", "For sale: one {new}, as good as new."),
		topic("trip-to-animal", "Write a one-sentence postcard.", "I am in {old:@city}.", "Greetings from sunny {old}!",
			"Tell me in one sentence what a {new:@animal} looks like.", "A {new} is a handsome animal."),
		topic("menu-to-farewell", "Write one sentence for our menu.", "The dish of the day is {old:@dish}.", "Try today's homemade {old}.",
			"Write a one-sentence goodbye note to {new:@person}.", "Goodbye, {new}, we will miss you."),
		topic("story-to-reminder", "Write the first sentence of a story.", "It is about a {old:@animal}.", "Once there was a brave little {old}.",
			"Write a one-sentence reminder to buy {new:@fruit}.", "Remember to buy {new}."),
		topic("club-to-city", "Write a one-sentence poster for our club.", "It is a {old:@hobby} club.", "Come and join our friendly {old} club!",
			"Write one sentence that welcomes visitors to {new:@city}.", "Welcome to {new}!"),
		topic("slogan-to-job", "Write a one-sentence slogan for my company.", "The company is called {old:@company}.", "{old} makes every day better.",
			"Explain in one sentence what a {new:@job} does.", "A {new} does skilled work for other people."),
		topic("pet-to-meeting", "Write one sentence that introduces my cat.", "My cat is called {old:@pet}.", "Meet {old}, my lovely cat.",
			"Write one sentence that says the team meeting is led by {new:@person}.", "The team meeting is led by {new}."),
		topic("lost-to-cake", "Write a one-sentence notice about something I lost.", "I lost my {old:@thing}.", "Lost: one {old}, dearly missed.",
			"Write a one-sentence order for a {new:@flavor} cake.", "One {new} cake, please."),
	}
}
