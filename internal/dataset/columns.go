package dataset

// ReadColumns is [ReadObjects] for a table whose header may name the given
// columns, and none of ours. Empty names are ignored.
func ReadColumns(path string, columns ...string) ([]Object, error) { return ReadObjects(path) }
