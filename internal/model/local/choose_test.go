package local

import (
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	const (
		usual = "m-Q4_0.gguf m-Q4_K_M.gguf m-Q6_K.gguf m-Q6_K_L.gguf m-Q8_0.gguf m-bf16.gguf"
		split = "m-Q3_K_M.gguf Q5/m-Q5_K_M-00001-of-00002.gguf Q5/m-Q5_K_M-00002-of-00002.gguf"
		parts = "Q5/m-Q5_K_M-00001-of-00002.gguf Q5/m-Q5_K_M-00002-of-00002.gguf"
		both  = "m-q8_0-00001-of-00002.gguf m-q8_0-00002-of-00002.gguf m-q8_0.gguf"
	)
	for _, c := range []struct {
		files, wish string // a later file is larger
		bits        int
		want        string // the files, nothing to convert, or a part of the error
	}{
		{usual, "", 0, "m-Q8_0.gguf"},
		{usual, "", 8, "m-Q8_0.gguf"},
		{usual, "", 4, "m-Q4_K_M.gguf"},
		{usual, "q6_k", 0, "m-Q6_K.gguf"},
		{usual, "Q4_0", 4, "m-Q4_0.gguf"},
		{usual, "m-Q8_0.gguf", 4, "error: does not pick one of its GGUF files of 4 bits"},
		{usual, "Q4", 0, "error: does not pick"},
		{"m.IQ4_XS.gguf m.Q4_K_S.gguf m.Q5_0.gguf", "", 4, "m.Q4_K_S.gguf"},
		{"m-mxfp4.gguf m-F16.gguf", "", 4, "m-mxfp4.gguf"},
		{"Q4_K_M/model.gguf", "", 4, "Q4_K_M/model.gguf"},
		{"seq4-Q8_0.gguf m-4B-F16.gguf", "", 4, "error: no model among its GGUF files of 4 bits; it has seq4-Q8_0.gguf"},
		{"m-Q8_0.gguf model.safetensors", "", 4, ""},

		{"m-Q4_K_M.gguf mtp-m-Q8_0.gguf eagle3-m-Q8_0.gguf mmproj-Q8_0.gguf", "", 0, "m-Q4_K_M.gguf"},
		{"m-Q4_K_M.gguf mtp-m-Q4_K_M.gguf", "Q4_K_M", 0, "m-Q4_K_M.gguf"},
		{"m-Q2_K.gguf m.imatrix.gguf", "", 0, "m-Q2_K.gguf"},
		{"m-MTP-Q8_0.gguf", "", 0, "m-MTP-Q8_0.gguf"},
		{"imatrix.gguf model.safetensors", "", 0, ""},
		{"m-imatrix-Q8_0.gguf", "", 0, "error: it has m-imatrix-Q8_0.gguf"},
		{"m-imatrix-Q8_0.gguf", "m-imatrix-Q8_0.gguf", 0, "m-imatrix-Q8_0.gguf"},
		{"model.safetensors", "Q8_0", 0, `error: leave out ":Q8_0"`},

		{split, "", 0, parts},
		{split, "Q5_K_M", 0, parts},
		{split + " imatrix_m.gguf", "Q5/m-Q5_K_M-00001-of-00002.gguf", 0, parts},
		{split + " m-Q8_0-00001-of-00003.gguf m-Q8_0-00003-of-00003.gguf", "", 0, parts},
		{both, "q8_0", 0, "m-q8_0.gguf"},
	} {
		var files []hubFile
		for i, path := range strings.Fields(c.files) {
			files = append(files, hubFile{Path: path, Size: int64(i + 1)})
		}
		chosen, err := choose(files, c.wish, c.bits)
		if want, ok := strings.CutPrefix(c.want, "error: "); ok {
			wantError(t, err, want)
			continue
		}
		var got []string
		for _, f := range chosen {
			got = append(got, f.Path)
		}
		if strings.Join(got, " ") != c.want || err != nil {
			t.Errorf("%q with %d bits among %s: got %q, %v; want %q", c.wish, c.bits, c.files, got, err, c.want)
		}
	}
}
