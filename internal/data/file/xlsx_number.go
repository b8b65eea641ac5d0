package file

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/astray-eval/astray/internal/text/lazyre"
)

// builtinFormat returns a format that [numberText] reads as it would the one that
// the standard gives this id.
func builtinFormat(id int) string {
	switch {
	case id == 9 || id == 10:
		return "0%"
	case id >= 14 && id <= 17, id == 22, id >= 27 && id <= 31, id == 36, id >= 50 && id <= 58:
		return "y-m-d"
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id >= 45 && id <= 47:
		return "h:m"
	}
	return ""
}

// decoration matches a format's literal text, padding, colours and currency, but not [h].
var decoration = lazyre.New(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general`)

// bareFormat returns the codes with which a format shows a positive number.
func bareFormat(code string) string {
	const longest = 255 // that a spreadsheet takes
	code = strings.ToLower(code[:min(len(code), longest)])
	code, _, _ = strings.Cut(decoration().ReplaceAllString(code, ""), ";")
	return code
}

// numberText writes a number as it was most likely typed. A format counts where it
// changes the meaning (0042, 25%, a date), and not where it only rounds or adorns.
func numberText(value, format string, from1904 bool) string {
	const lastDay = 2958465 // 9999-12-31
	n, err := strconv.ParseFloat(value, 64)
	switch {
	case err != nil:
		return value
	case strings.ContainsAny(format, "ydmhs") && n >= 0 && n <= lastDay:
		return dateText(n, format, from1904)
	case strings.Contains(format, "%"):
		return decimalText(100*n) + "%"
	case strings.Trim(value, "-0123456789") != "":
		value = decimalText(n)
	}
	if strings.Trim(format, "0") == "" && strings.Trim(value, "0123456789") == "" {
		return strings.Repeat("0", max(0, len(format)-len(value))) + value
	}
	return value
}

// decimalText writes n to a spreadsheet's 15 digits. A long whole number that has
// lost digits keeps its exponent, by which [roundedNumber] knows it.
func decimalText(n float64) string {
	const exactBelow, roundNumber = 1 << 53, len("1.23456789E+18")
	if scientific := strconv.FormatFloat(n, 'E', -1, 64); math.Abs(n) >= exactBelow && len(scientific) > roundNumber {
		return scientific
	}
	if n != math.Trunc(n) {
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'g', 15, 64), 64) // it was just written
	}
	return strconv.FormatFloat(n, 'f', -1, 64)
}

// dateText writes a count of days as 2024-03-05, 14:30 or both.
func dateText(days float64, format string, from1904 bool) string {
	const day = 24 * 60 * 60
	seconds := int64(math.Round(days * day))
	if !strings.ContainsAny(format, "yd") && strings.ContainsAny(format, "hs") {
		return clockText(seconds)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	date := epoch.AddDate(0, 0, int(seconds/day)).Format(time.DateOnly)
	if seconds%day == 0 {
		return date
	}
	return date + " " + clockText(seconds%day)
}

func clockText(seconds int64) string {
	return strings.TrimSuffix(fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60), ":00")
}
