package price

// Date is the day on which the table was right.
const Date = "2026-12-25"

// Lookup returns the list price of PROVIDER/NAME at its maker's own service.
func Lookup(model string) (Price, bool) {
	p, ok := table[model]
	return p, ok
}

var table = map[string]Price{}
