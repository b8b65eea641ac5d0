package suite

func listings() []listing {
	years, people, works := []string{"2008..2023"}, []string{"@person", "@surname"}, []string{"@adjective", "@noun"}
	return []listing{{
		name: "footballer", title: "{who:@person} {last:@surname}", section: "{league:Northern|Coastal|Premier|National} League",
		others: [2]string{"Marta Silva", "Valley League"},
		key:    heading{"Year", years}, detail: heading{"Club", []string{"@company", "United|Rovers|Athletic"}},
		figures: [3]figure{{"Matches", "played %s matches", 20, 38}, {"Goals", "scored %s goals", 2, 19}, {"Assists", "made %s assists", 2, 15}},
		styles: [3]string{
			"In {key}, {title} {figure} for {detail}<< in the {section}>>.",
			"{title} {figure} for {detail}<< in the {section}>> in {key}.",
			"While with {detail} in {key}, {title} {figure}<< in the {section}>>.",
		},
	}, {
		name: "albums", title: "{who:@person} {last:@surname}", section: "{country:Canada|Japan|Germany|Brazil|Ireland|Sweden}",
		others: [2]string{"Tom Berger", "France"},
		key:    heading{"Album", works}, detail: heading{"Year", years},
		figures: [3]figure{{"Peak position", "peaked at number %s", 2, 40}, {"Weeks on chart", "spent %s weeks on the chart", 3, 52}, {"Copies (thousands)", "sold %s thousand copies", 15, 900}},
		styles: [3]string{
			"The {detail} album {key} by {title} {figure}<< in {section}>>.",
			"{title} released {key} in {detail}, and it {figure}<< in {section}>>.",
			"Released by {title} in {detail}, {key} {figure}<< in {section}>>.",
		},
	}, {
		name: "weather-stations", title: "{city:@city}", section: "{year:2008..2023}",
		others: [2]string{"Geneva", "1998"},
		key:    heading{"Station", []string{"@noun", "Park|Point|Hill"}}, detail: heading{"Month", []string{"@month"}},
		figures: [3]figure{{"Rain (mm)", "%s mm of rain", 12, 180}, {"Sunshine (hours)", "%s hours of sunshine", 60, 290}, {"Cloudy days", "%s cloudy days", 2, 22}},
		styles: [3]string{
			"In {detail}<< {section}>>, the {key} station in {title} recorded {figure}.",
			"The {key} station in {title} had {figure} in {detail}<< {section}>>.",
			"{title} saw {figure} at the {key} station during {detail}<< {section}>>.",
		},
	}, {
		name: "election", title: "{city:@city} mayoral election", section: "{year:2008..2023}",
		others: [2]string{"Geneva mayoral election", "1998"},
		key:    heading{"Candidate", people}, detail: heading{"Party", []string{"Harbor|Reform|Unity|Civic|Progress|Heritage|Liberty|Forward|Justice|Commons", "Party|Alliance"}},
		figures: [3]figure{{"Votes (thousands)", "received %s thousand votes", 11, 95}, {"Districts won", "won %s districts", 2, 14}, {"Rallies", "held %s rallies", 3, 40}},
		styles: [3]string{
			"In the<< {section}>> {title}, {key} of the {detail} {figure}.",
			"{key} {figure} for the {detail} in the<< {section}>> {title}.",
			"The {detail} candidate, {key}, {figure} in the {title}<< of {section}>>.",
		},
	}, {
		name: "company-history", title: "{company:@company} {trade:Foods|Books|Outdoor|Toys}", section: "{region:Europe|Asia|Africa|North America|South America}",
		others: [2]string{"Fairmead Shoes", "Australia"},
		key:    heading{"Year", years}, detail: heading{"Director", people},
		figures: [3]figure{{"Employees", "employed %s people", 120, 950}, {"Stores opened", "opened %s stores", 2, 30}, {"Sales ($ million)", "had sales of $%s million", 12, 240}},
		styles: [3]string{
			"Under {detail}, {title} {figure}<< in {section}>> in {key}.",
			"In {key}, when {detail} was director, {title} {figure}<< in {section}>>.",
			"{title} {figure}<< in {section}>> in {key}, with {detail} as director.",
		},
	}, {
		name: "episodes", title: "{city:@city} {show:Nights|Stories|Detectives|Rescue}", section: "Season {season:2..8}",
		others: [2]string{"Geneva Diaries", "Season 1"},
		key:    heading{"Episode", works}, detail: heading{"Director", people},
		figures: [3]figure{{"Minutes", "ran for %s minutes", 38, 62}, {"Viewers (thousands)", "drew %s thousand viewers", 150, 990}, {"Days of filming", "was filmed in %s days", 6, 21}},
		styles: [3]string{
			"The {title} episode {key}<< from {section}>>, directed by {detail}, {figure}.",
			"{detail} directed {key}, an episode of {title}<< in {section}>> that {figure}.",
			"Directed by {detail}, the episode {key} of {title}<< {section}>> {figure}.",
		},
	}, {
		name: "ferry-routes", title: "{company:@company} Ferries", section: "{season:Spring|Summer|Autumn|Winter} timetable",
		others: [2]string{"Fairmead Lines", "Holiday timetable"},
		key:    heading{"Destination", []string{"@surname", "Bay|Island|Point"}}, detail: heading{"Ship", works},
		figures: [3]figure{{"Minutes", "takes %s minutes", 20, 180}, {"Fare ($)", "costs $%s", 6, 60}, {"Sailings a week", "runs %s times a week", 3, 28}},
		styles: [3]string{
			"The {title} crossing to {key} on the {detail} {figure}<< in the {section}>>.",
			"{title} sails the {detail} to {key}, a trip that {figure}<< in the {section}>>.",
			"Aboard the {detail}, the trip to {key} with {title} {figure}<< in the {section}>>.",
		},
	}, {
		name: "exhibitions", title: "{city:@city} {kind:Art|Design|History|Science} Museum", section: "{year:2008..2023}",
		others: [2]string{"Geneva Maritime Museum", "1998"},
		key:    heading{"Exhibition", works}, detail: heading{"Curator", people},
		figures: [3]figure{{"Objects", "showed %s objects", 30, 400}, {"Days open", "was open for %s days", 21, 180}, {"Visitors (thousands)", "drew %s thousand visitors", 11, 320}},
		styles: [3]string{
			"{key}, curated by {detail}, {figure} at the {title}<< in {section}>>.",
			"At the {title}<< in {section}>>, {detail} curated {key}, which {figure}.",
			"The<< {section}>> exhibition {key} at the {title}, curated by {detail}, {figure}.",
		},
	}}
}
