// Package tinymodel gives tests a real but tiny Llama model with random
// weights, and a hub that serves it.
package tinymodel

import (
	"bytes"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

type object = map[string]any

// Files holds a repository's files by name.
type Files map[string][]byte

const (
	width, heads, kvHeads = 64, 2, 1
	vocabulary            = 288 // a few more than the tokenizer has, as is common
)

// New returns a model's files as transformers would save them. Each byte is a
// token, but for "ab", which is one. It says only the letters a to z, and never stops.
func New() Files {
	return Files{
		"config.json": encode(object{
			"model_type": "llama", "hidden_size": width, "intermediate_size": width, "num_hidden_layers": 1,
			"num_attention_heads": heads, "num_key_value_heads": kvHeads, "vocab_size": vocabulary, "max_position_embeddings": 8192,
		}),
		"tokenizer_config.json": encode(object{
			"bos_token": object{"content": "<|im_start|>"}, "eos_token": "<|im_end|>",
			"chat_template": "{% for m in messages %}<|im_start|>{{ m['role'] + '\n' + m['content'] }}<|im_end|>{% endfor %}" +
				"{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}",
		}),
		"tokenizer.json":    tokenizer(),
		"model.safetensors": weights(),
	}
}

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

func tokenizer() []byte {
	vocab := map[string]int{"ab": 256}
	standIn := rune(256) // GPT-2's spelling of a byte that does not print
	for b := range rune(256) {
		if '!' <= b && b <= '~' || b >= '¡' && b != 0xAD {
			vocab[string(b)] = int(b)
		} else {
			vocab[string(standIn)] = int(b)
			standIn++
		}
	}
	return encode(object{
		"model": object{"type": "BPE", "vocab": vocab, "merges": [][]string{{"a", "b"}}},
		"added_tokens": []object{
			{"id": 257, "content": "<|im_start|>", "special": true},
			{"id": 258, "content": "<|im_end|>", "special": true},
		},
		"pre_tokenizer": object{"type": "Sequence", "pretokenizers": []object{
			{"type": "Digits", "individual_digits": true}, {"type": "ByteLevel", "use_regex": true},
		}},
	})
}

func weights() []byte {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(int) float64 { return random.NormFloat64() / 8 }
	ones := func(int) float64 { return 1 }
	index, data := object{"__metadata__": object{"format": "pt"}}, []byte(nil)
	add := func(name string, value func(i int) float64, shape ...int) {
		start, count := len(data), 1
		for _, n := range shape {
			count *= n
		}
		for i := range count {
			data = binary.LittleEndian.AppendUint16(data, uint16(math.Float32bits(float32(value(i)))>>16))
		}
		index[name+".weight"] = object{"dtype": "BF16", "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	// Every token has a large first component, by which the output layer tells letters from the rest.
	add("model.embed_tokens", func(i int) float64 {
		if i%width == 0 {
			return 20
		}
		return noise(i)
	}, vocabulary, width)
	add("lm_head", func(i int) float64 {
		if token := i / width; i%width == 0 && (token < 'a' || token > 'z') {
			return -10
		}
		return noise(i)
	}, vocabulary, width)
	for _, name := range []string{"norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"} {
		add("model."+name, ones, width)
	}
	for _, name := range []string{"self_attn.q", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"} {
		add("model.layers.0."+name+"_proj", noise, width, width)
	}
	for _, name := range []string{"k", "v"} {
		add("model.layers.0.self_attn."+name+"_proj", noise, width/heads*kvHeads, width)
	}
	header := encode(index)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, data)
}

// With returns a copy of f with the first old in one file replaced.
func (f Files) With(name, old, new string) Files {
	c := maps.Clone(f)
	c[name] = bytes.Replace(c[name], []byte(old), []byte(new), 1)
	return c
}

// Save writes f to a new folder and returns that.
func (f Files) Save(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range f {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// A Hub imitates Hugging Face on loopback. It refuses other repositories than its own.
type Hub struct {
	URL string

	mu       sync.Mutex
	requests []*http.Request
}

// NewHub serves repositories, by OWNER/REPO, until the test ends.
func NewHub(t testing.TB, repos map[string]Files) *Hub {
	h := new(Hub)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.requests = append(h.requests, r)
		h.mu.Unlock()
		listed := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/api/models/"), "/tree/main")
		repo, name, _ := strings.Cut(r.URL.Path[1:], "/resolve/main/")
		if files, ok := repos[listed]; ok {
			_, _ = w.Write(files.listing()) // the client may have gone
		} else if data, ok := repos[repo][name]; ok {
			http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	t.Cleanup(server.Close)
	h.URL = server.URL
	return h
}

func (f Files) listing() []byte {
	var entries []object
	for _, name := range slices.Sorted(maps.Keys(f)) {
		entry := object{"type": "file", "path": name, "size": len(f[name])}
		if strings.HasSuffix(name, ".json") {
			entry["oid"] = fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(f[name]), f[name])))
		} else {
			entry["oid"], entry["lfs"] = "of the pointer", object{"oid": fmt.Sprintf("%x", sha256.Sum256(f[name]))}
		}
		entries = append(entries, entry)
	}
	return encode(entries)
}

// Requests returns every request so far.
func (h *Hub) Requests() []*http.Request {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.requests)
}
