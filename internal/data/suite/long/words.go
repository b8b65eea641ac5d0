package long

// Pools of words. None that can be an answer is a word that a reply may use in another sense.
const (
	people = `Ana Ben Carla Dev Elena Farid Gita Hugo Ines Jonas Kira Leo Mona Nils Olga Pablo Rosa Sami Tara Umar
		Vera Wei Ximena Yusuf Zoe Aiko Boris Chloe Diego Emma Felix Greta Hana Igor Julia Kofi Lena Marco Nadia Oscar
		Priya Rafa Sofia Theo Uma Viktor Wanda Yara`
	towns = `Oslo Lima Cairo Porto Kyoto Perth Quito Riga Turin Delhi Accra Hanoi Lyon Bern Cork Graz Malmo Osaka Dakar
		Tunis Leeds Basel Ghent Split Austin Denver Nairobi Seoul Sydney Zagreb`
	nouns = `apple river candle tiger window garden pencil mirror rocket violin basket castle dragon feather hammer island
		jacket kettle lemon meadow needle orange pillow rabbit saddle tunnel valley wagon anchor bridge cactus dolphin
		engine forest guitar harbor igloo jungle kitten lantern`
	trees = `Alder Aspen Beech Birch Cedar Cherry Cypress Elm Fir Hazel Holly Juniper Larch Laurel Linden Maple Oak Olive
		Pine Poplar Rowan Spruce Walnut Willow Yew Acacia Banyan Chestnut Magnolia Redwood`
	birds = `Crane Eagle Falcon Finch Heron Ibis Kestrel Lark Magpie Osprey Owl Pelican Puffin Raven Robin Sparrow Stork
		Swan Toucan Wren Condor Egret Gannet Parrot Penguin Plover Quail Starling Thrush Vulture`
	colours = `red blue green yellow purple brown black white grey pink gold silver teal beige navy amber violet maroon`
	goods   = `mugs plates bowls towels lamps chairs rugs vases clocks pans kettles pillows blankets candles baskets
		mirrors stools trays jars brushes`
	foods = `rice beans tofu eggs ham cheese olives onions peppers mushrooms tomatoes spinach corn tuna bacon lentils
		carrots peas walnuts noodles potatoes prawns chicken avocado`
)

const inOrder = "Give them in that order, separated by semicolons.|Same order please, with semicolons between them.|" +
	"Keep to that order, and put semicolons between them."

// remarks change nothing in any scenario.
var remarks = []string{
	"sorry, had to answer the door", "it's been raining here for 3 days straight", "my coffee has gone cold again",
	"thanks for keeping up with all this", "the neighbour's dog will not stop barking", "I slept about 5 hours last night",
	"brb, the phone is ringing", "this keyboard is getting really sticky", "I should have done all this last week",
	"my laptop is down to 18 percent, plugging it in", "someone is drilling next door, lovely", "back again, sorry",
	"I saw a great film at the weekend", "nothing new just now, bear with me", "my sister turns 40 next month",
	"the wifi keeps dropping, ignore any delay", "I could really do with a holiday", "just stretching my legs a moment",
	"the cat has decided to sit on my notes", "it's 27 degrees in this room", "I'm glad I don't have to do this on paper",
	"hang on, looking for my glasses", "there's a brass band going past outside", "I've had the same song stuck all day",
	"my commute took 50 minutes today", "still here, just reading something", "I need to water the plants later",
	"the printer is making that noise again", "what a week this has been", "my tea is finally the right temperature",
	"I walked 9000 steps yesterday, not bad", "the sun has come out at last", "I keep yawning, don't mind me",
	"a parcel just came, it's for next door", "my chair squeaks every time I move", "had a really good sandwich earlier",
	"I'm on chapter 12 of a very slow novel",
}
