package dataset

func (c *contents) readWorkbook([]byte) error {
	return fileErrorf(c.at(0), "xlsx is not supported yet; save it as CSV")
}
