package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

// Formats lists the formats of [Write].
var Formats = []string{"table", "json", "csv", "markdown"}

// Write writes the report in one of [Formats]. A table suits the terminal that
// w is, or is plain text.
func Write(w io.Writer, r *Report, format string) error {
	switch format {
	case "table":
		return r.Page().WriteText(w)
	case "markdown":
		return r.Page().WriteMarkdown(w)
	case "csv":
		return writeCSV(w, r)
	case "json":
		return WriteJSON(w, r)
	}
	return fmt.Errorf("unknown format %q; use one of %s", format, strings.Join(Formats, ", "))
}

// WriteJSON writes v indented.
func WriteJSON(w io.Writer, v any) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}
