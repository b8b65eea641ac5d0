package source

import (
	"cmp"

	"github.com/astray-eval/astray/internal/dataset"
)

// heedReviews takes the reviews off the records that have one, and notes those
// that are to be left out. It returns the rest.
func (s *Set) heedReviews(records []*dataset.Record, o Options) []*dataset.Record {
	var rest []*dataset.Record
	for _, rec := range records {
		switch status, reason, err := rec.Review(); {
		case err != nil:
			s.reject(rec, err)
		case status == "":
			rest = append(rest, rec)
		case status == dataset.Rejected && o.SkipRejected:
			s.Rejected = append(s.Rejected, rec.Errorf("", "rejected: %s", cmp.Or(reason, "no reason is given")).Error())
		default:
			rest = append(rest, rec.Played())
		}
	}
	return rest
}
