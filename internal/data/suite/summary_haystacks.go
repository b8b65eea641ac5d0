package suite

import (
	"strings"

	"github.com/astray-eval/astray/internal/data/suite/gen"
)

func haystacks() []haystack {
	return []haystack{
		{"news", "This week in the city.", citySubjects(), roundup},
		{"conv", "Team meetings at a small company.", companySubjects(), meeting},
	}
}

func roundup(r *gen.Random, sentences []string) string {
	paper := gen.OneOf(r, pool("noun")) + " " + gen.OneOf(r, []string{"Gazette", "Herald", "Courier", "Post"})
	return "News in brief from the " + paper + ", " + gen.OneOf(r, pool("weekday")) + ". " + strings.Join(sentences, " ")
}

func meeting(r *gen.Random, sentences []string) string {
	speakers := gen.Shuffled(r, pool("person"))[:2]
	lines := []string{speakers[1] + ": " + gen.OneOf(r, []string{"What's new?", "Any updates?", "Shall we start?", "Where do things stand?"})}
	for i, sentence := range sentences {
		lines = append(lines, speakers[i%2]+": "+gen.OneOf(r, []string{"", "", "Okay. ", "One more thing. ", "Right. "})+sentence)
	}
	return strings.Join(lines, "\n")
}

func citySubjects() []subject {
	return []subject{{"transport", "What is changing in public transport?", []point{
		{"pass passes fare fares ticket tickets", [2]string{"A monthly transit pass will cost %d dollars.", "Transit riders will soon pay %d dollars for a monthly pass."}},
		{"bus buses", [2]string{"The city is buying %d electric buses.", "An order for %d electric buses has been signed."}},
		{"tram trams tramline tramway", [2]string{"The tram network is getting %d new stops.", "Work has begun on %d new stops for the tram."}},
		{"train trains rail", [2]string{"Night trains will run every %d minutes.", "There is to be a train every %d minutes at night."}},
		{"airport shuttle shuttles", [2]string{"The trip by airport shuttle will be cut to %d minutes.", "A faster airport shuttle will need only %d minutes."}},
		{"ferry ferries", [2]string{"The commuter ferry will stop for %d days of maintenance.", "Maintenance will keep the commuter ferry in dock for %d days."}},
	}}, {"schools", "What is changing in the schools?", []point{
		{"teacher teachers teaching", [2]string{"The schools are hiring %d more teachers.", "Another %d teachers will join the schools."}},
		{"classroom classrooms rooms", [2]string{"The schools are building %d new classrooms.", "Extensions will give the schools %d more classrooms."}},
		{"laptop laptops computers", [2]string{"Each school will receive %d laptops.", "A grant will pay for %d laptops in every school."}},
		{"lunch lunches", [2]string{"The lunch break at schools will be extended to %d minutes.", "Schools are moving to a longer lunch break of %d minutes."}},
		{"music instrument instruments", [2]string{"The schools are buying %d instruments for music lessons.", "Music lessons at the schools are getting %d new instruments."}},
		{"scholarship scholarships", [2]string{"The high schools will start to award %d scholarships a year.", "A new fund gives the high schools %d scholarships a year."}},
	}}, {"hospital", "What is changing at the hospital?", []point{
		{"bed beds", [2]string{"The hospital is adding %d beds.", "There will be %d more beds at the hospital."}},
		{"nurse nurses nursing", [2]string{"The hospital is recruiting %d nurses.", "Another %d nurses will start at the hospital."}},
		{"emergency wait waits waiting", [2]string{"The wait for emergency care at the hospital has fallen to %d minutes.", "The hospital has cut its emergency wait to %d minutes."}},
		{"ambulance ambulances", [2]string{"The hospital is replacing %d ambulances.", "New vehicles will replace %d of the hospital's ambulances."}},
		{"scanner scanners scan scans", [2]string{"A new hospital scanner will handle %d patients a day.", "The hospital expects %d patients a day at its new scanner."}},
		{"pharmacy", [2]string{"A new hospital pharmacy will be open %d hours a week.", "The hospital is adding a pharmacy that opens for %d hours a week."}},
	}}, {"storm", "What damage did the storm do?", []point{
		{"tree trees", [2]string{"The storm brought down %d trees.", "Crews counted %d trees felled by the storm."}},
		{"roof roofs rooftops", [2]string{"The storm tore the roofs off %d houses.", "In all, %d houses lost their roofs in the storm."}},
		{"power electricity outage blackout", [2]string{"The storm cut the power for %d hours.", "Power was out for %d hours because of the storm."}},
		{"basement basements cellars", [2]string{"The storm flooded %d basements.", "Firefighters pumped out %d basements that the storm had flooded."}},
		{"boat boats yachts", [2]string{"The storm sank %d fishing boats.", "The fishing fleet lost %d boats that sank in the storm."}},
		{"greenhouse greenhouses", [2]string{"Hail from the storm smashed %d greenhouses.", "Growers report %d greenhouses smashed by the storm's hail."}},
	}}}
}

func companySubjects() []subject {
	return []subject{{"new-office", "What is known about the new office?", []point{
		{"desk desks workstations", [2]string{"The new office will have %d desks.", "We are putting %d desks in the new office."}},
		{"parking", [2]string{"The new office comes with %d parking spaces.", "We get %d parking spaces at the new office."}},
		{"lease leased rental", [2]string{"The lease on the new office runs for %d months.", "We signed a lease of %d months for the new office."}},
		{"plant plants", [2]string{"We have ordered %d plants for the new office.", "The new office is getting %d potted plants."}},
		{"locker lockers", [2]string{"There will be %d lockers in the new office.", "The landlord is fitting %d lockers in the new office."}},
		{"canteen cafeteria", [2]string{"The canteen at the new office seats %d people.", "Up to %d people can sit in the new office's canteen."}},
	}}, {"app-launch", "What is known about the launch of the app?", []point{
		{"price priced cost costs subscription", [2]string{"The app will launch at a price of %d dollars a year.", "We set the app's launch price at %d dollars a year."}},
		{"bug bugs defects", [2]string{"There are %d bugs to fix before the app launches.", "The app's launch is still blocked by %d bugs."}},
		{"country countries markets", [2]string{"The app will launch in %d countries.", "At launch, the app will be on sale in %d countries."}},
		{"tester testers beta", [2]string{"The app has %d beta testers ahead of its launch.", "We signed up %d beta testers for the app's launch."}},
		{"trial trials", [2]string{"The app will launch with a free trial of %d days.", "At launch, the app's free trial will last %d days."}},
		{"journalist journalists press reporters", [2]string{"We are briefing %d journalists on the app's launch.", "Our briefing on the app's launch goes to %d journalists."}},
	}}, {"warehouse", "How are things going at the warehouse?", []point{
		{"parcel parcels packages", [2]string{"The warehouse now packs %d parcels an hour.", "Packing at the warehouse has reached %d parcels an hour."}},
		{"accident accidents accident-free", [2]string{"The warehouse has gone %d days without an accident.", "It is %d days since the last accident at the warehouse."}},
		{"pallet pallets", [2]string{"A leak at the warehouse ruined %d pallets.", "We lost %d pallets to a leak at the warehouse."}},
		{"shelf shelves shelving", [2]string{"The warehouse shelves are %d percent full.", "We are using %d percent of the shelf space in the warehouse."}},
		{"temp temps temporary", [2]string{"The warehouse has taken on %d temporary workers.", "There are now %d temporary workers at the warehouse."}},
		{"truck trucks lorry unload unloading", [2]string{"Unloading a truck at the warehouse takes %d minutes.", "The warehouse needs %d minutes to unload a truck."}},
	}}, {"summer-party", "What is planned for the summer party?", []point{
		{"guest guests attendees", [2]string{"We expect %d guests at the summer party.", "The summer party is being planned for %d guests."}},
		{"band music", [2]string{"A band will play for %d minutes at the summer party.", "We booked a band for %d minutes of the summer party."}},
		{"pizza pizzas", [2]string{"We are ordering %d pizzas for the summer party.", "The caterer will bring %d pizzas to the summer party."}},
		{"raffle prize prizes", [2]string{"The raffle at the summer party will have %d prizes.", "We have %d prizes for the summer party's raffle."}},
		{"taxi taxis", [2]string{"Everyone gets %d dollars for a taxi home from the summer party.", "We will pay each person %d dollars for a taxi after the summer party."}},
		{"lantern lanterns", [2]string{"We will hang %d lanterns for the summer party.", "The summer party will be lit by %d lanterns."}},
	}}}
}
