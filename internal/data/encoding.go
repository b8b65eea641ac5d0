package data

import "unicode/utf8"

// StrayByte returns the offset of the first invalid byte of a text that is mostly
// UTF-8, or -1. Such a text was cut or pasted together, and to read it as
// Windows-1252 would garble every other character beyond ASCII.
func StrayByte(text []byte) int {
	first, valid, invalid := -1, 0, 0
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if size > 1 {
			valid++
		} else if r == utf8.RuneError {
			if invalid++; first < 0 {
				first = i
			}
		}
		i += size
	}
	if valid <= invalid { // a few pairs in Windows-1252, such as ß“, are also valid UTF-8
		return -1
	}
	return first
}
