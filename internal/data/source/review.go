package source

import (
	"cmp"

	"github.com/astray-eval/astray/internal/data"
)

// heedReviews takes the reviews off the records that have one, and notes those
// that are to be left out. It returns the rest.
func (s *Set) heedReviews(records []*data.Record, o Options) []*data.Record {
	var rest []*data.Record
	for _, rec := range records {
		switch status, reason, err := rec.Review(); {
		case err != nil:
			s.reject(rec, err)
		case status == "":
			rest = append(rest, rec)
		case status == data.Rejected && o.SkipRejected:
			s.Rejected = append(s.Rejected, rec.Errorf("", "rejected: %s", cmp.Or(reason, "no reason is given")).Error())
		default:
			if _, implied, _ := rec.Checks(); implied && rec.Task == "custom" {
				s.Warnings = append(s.Warnings, rec.Errorf("answer", "beside a review's status, it passes any reply "+
					`that has the word; add "check": "answer" to pass only a reply that commits to it`).Error())
			}
			rest = append(rest, rec.Played())
		}
	}
	return rest
}
