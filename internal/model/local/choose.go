package local

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/astray-eval/astray/internal/model/local/gguf"
	"github.com/astray-eval/astray/internal/text/lazyre"
)

// What counts as a model, as a part of one and as a quantization's name follows
// llama.cpp's common/download.cpp.
var (
	// A file with one of these in its name goes with a model: it is a vision
	// projector, the statistics for quantizing, or a draft for speculative decoding.
	companions = []string{"mmproj", "imatrix", "mtp-", "eagle3-", "dflash-", "dspark-"}

	firstPart = lazyre.New(`^(.+)-00001-of-(\d{5})\.gguf$`)
	anyPart   = lazyre.New(`-\d{5}-of-\d{5}\.gguf$`)
	bitsInTag = lazyre.New(`(?i)^.*(?:^|[-._/])(?:[it]?q|mxfp|nvfp)(\d)[-._]`)
)

// preferred puts first the quantizations that change a model least while still
// making it faster. llama.cpp takes Q4_K_M first, but a measurement should be of
// the model, and not of its rounding.
var preferred = []string{"Q8_0", "Q6_K", "Q5_K_M", "Q4_K_M"}

// A candidate is one GGUF file, or all the parts of a split one in order.
type candidate []hubFile

func (c candidate) path() string { return c[0].Path }

func (c candidate) size() (bytes int64) {
	for _, f := range c {
		bytes += f.Size
	}
	return bytes
}

func (c candidate) isCompanion() bool {
	return slices.ContainsFunc(companions, func(word string) bool { return strings.Contains(path.Base(c.path()), word) })
}

func (c candidate) contains(text string) bool {
	return strings.Contains(strings.ToLower(c.path()), strings.ToLower(text))
}

// hasTag tells Q6_K from Q6_K_L.
func (c candidate) hasTag(tag string) bool { return c.contains(tag+".") || c.contains(tag+"-") }

// bits returns 0 if the name gives no quantization.
func (c candidate) bits() int {
	m := bitsInTag().FindStringSubmatch(c.path())
	if m == nil {
		return 0
	}
	return int(m[1][0] - '0')
}

func (c candidate) rank() int {
	if i := slices.IndexFunc(preferred, c.hasTag); i >= 0 {
		return i
	}
	return len(preferred)
}

// candidates leaves out a split file that lacks a part.
func candidates(files []hubFile) []candidate {
	var all []candidate
	for _, f := range files {
		if m := firstPart().FindStringSubmatch(f.Path); m != nil {
			if parts := partsOf(files, m[1], m[2]); parts != nil {
				all = append(all, parts)
			}
		} else if strings.HasSuffix(f.Path, ".gguf") && !anyPart().MatchString(f.Path) {
			all = append(all, candidate{f})
		}
	}
	return all
}

func partsOf(files []hubFile, stem, count string) candidate {
	n, _ := strconv.Atoi(count) // five digits
	var parts candidate
	for part := 1; part <= n; part++ {
		name := fmt.Sprintf("%s-%05d-of-%s.gguf", stem, part, count)
		i := slices.IndexFunc(files, func(f hubFile) bool { return f.Path == name })
		if i < 0 {
			return nil
		}
		parts = append(parts, files[i])
	}
	return parts
}

// models leaves out companions, and a split file that is also there in one piece.
func models(all []candidate) []candidate {
	return filter(all, func(c candidate) bool {
		whole := anyPart().ReplaceAllString(c.path(), ".gguf")
		repeated := whole != c.path() && slices.ContainsFunc(all, func(o candidate) bool { return o.path() == whole })
		return !repeated && !c.isCompanion()
	})
}

func filter(all []candidate, keep func(candidate) bool) []candidate {
	return slices.DeleteFunc(slices.Clone(all), func(c candidate) bool { return !keep(c) })
}

// choose returns the GGUF model that want names, in whole or part, or with no
// wish the best. Unless bits is 0, it has that many. It returns nil if the
// repository's safetensors are to be converted instead.
func choose(files []hubFile, want string, bits int) (candidate, error) {
	all := candidates(files)
	matches := filter(all, func(c candidate) bool { return c.path() == want })
	if len(matches) == 0 {
		matches = filter(models(all), func(c candidate) bool { return c.contains(want) })
	}
	kind := "GGUF files"
	if bits != 0 {
		matches = filter(matches, func(c candidate) bool { return c.bits() == bits })
		kind = fmt.Sprintf("GGUF files of %d bits", bits)
	}
	if tagged := filter(matches, func(c candidate) bool { return c.hasTag(want) }); want != "" && len(tagged) == 1 {
		matches = tagged
	}
	hasWeights := slices.ContainsFunc(files, func(f hubFile) bool { return gguf.IsWeights(f.Path) })
	switch {
	case len(matches) == 1 || len(matches) > 1 && want == "":
		return slices.MinFunc(matches, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(b.size(), a.size()))
		}), nil
	case want == "" && (hasWeights || len(all) == 0):
		return nil, nil
	case len(all) == 0:
		return nil, fmt.Errorf("the repository has no GGUF model; leave out %q to convert its safetensors", ":"+want)
	case want == "":
		return nil, fmt.Errorf("there are no safetensors, and no model among its %s; it has %s", kind, names(all))
	}
	return nil, fmt.Errorf("%q does not pick one of its %s; it has %s", want, kind, names(all))
}

func names(all []candidate) string {
	paths := make([]string, len(all))
	for i, c := range all {
		paths[i] = c.path()
	}
	return strings.Join(paths, ", ")
}
