// Package tinymodel gives tests real but tiny models with random weights, and a
// hub that serves them.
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

// New returns a Llama model's files as transformers would save them. Each byte is a
// token, but for "ab", which is one. It says only the letters a to z, and never stops.
func New() Files {
	return Files{
		"config.json": config("llama", 1),
		"tokenizer_config.json": encode(object{
			"bos_token": object{"content": "<|im_start|>"}, "eos_token": "<|im_end|>",
			"chat_template": "{% for m in messages %}<|im_start|>{{ m['role'] + '\n' + m['content'] }}<|im_end|>{% endfor %}" +
				"{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}",
		}),
		"tokenizer.json": tokenizer(object{"vocab": byteTokens(map[string]int{"ab": 256})},
			object{"type": "Digits", "individual_digits": true}, object{"type": "ByteLevel", "use_regex": true}),
		"model.safetensors": weights(1, func(string) bool { return true }),
	}
}

// SmolLM3 is like [New], with what sets that model apart: four layers, of which
// the last has no position embeddings; weights in two files; Llama 3's tokenizer,
// in which "123" and "4567" are tokens that no merge makes; and a template that
// asks for tool calls but does not write them.
func SmolLM3() Files {
	const layers = 4
	const words = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|` +
		` ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
	inFirst := func(name string) bool { return name < "model.layers.2" }
	return Files{
		"config.json":           config("smollm3", layers),
		"tokenizer_config.json": encode(object{"bos_token": nil, "eos_token": "<|im_end|>"}),
		"chat_template.jinja": []byte(
			`{% for t in tools %}{{ t.function.name }}: <tool_call><args-json-object>{% endfor %}` +
				`{% for m in messages %}<|im_start|>{{ m.role + '\n' + (m.content or '') }}<|im_end|>{% endfor %}` +
				`{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}`),
		"tokenizer.json": tokenizer(
			object{"vocab": byteTokens(map[string]int{"ab": 256, "123": 259, "4567": 260}), "ignore_merges": true},
			object{"type": "Split", "pattern": object{"Regex": words}}, object{"type": "ByteLevel", "use_regex": false}),
		"model-00001-of-00002.safetensors": weights(layers, inFirst),
		"model-00002-of-00002.safetensors": weights(layers, func(name string) bool { return !inFirst(name) }),
	}
}

func config(architecture string, layers int) []byte {
	return encode(object{
		"model_type": architecture, "hidden_size": width, "intermediate_size": width, "num_hidden_layers": layers,
		"num_attention_heads": heads, "num_key_value_heads": kvHeads,
		"vocab_size": vocabulary, "max_position_embeddings": 8192,
	})
}

func encode(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}

// byteTokens adds a token for each byte to vocab, and returns it.
func byteTokens(vocab map[string]int) map[string]int {
	standIn := rune(256) // GPT-2's spelling of a byte that does not print
	for b := range rune(256) {
		if '!' <= b && b <= '~' || b >= '¡' && b != 0xAD {
			vocab[string(b)] = int(b)
		} else {
			vocab[string(standIn)] = int(b)
			standIn++
		}
	}
	return vocab
}

func tokenizer(model object, splitters ...object) []byte {
	model["type"], model["merges"] = "BPE", [][]string{{"a", "b"}}
	return encode(object{
		"model": model,
		"added_tokens": []object{
			{"id": 257, "content": "<|im_start|>", "special": true},
			{"id": 258, "content": "<|im_end|>", "special": true},
		},
		"pre_tokenizer": object{"type": "Sequence", "pretokenizers": splitters},
	})
}

// weights returns a safetensors file with the wanted tensors.
func weights(layers int, wanted func(name string) bool) []byte {
	random := rand.New(rand.NewPCG(1, 2))
	noise := func(int) float64 { return random.NormFloat64() / 8 }
	ones := func(int) float64 { return 1 }
	index, data := object{"__metadata__": object{"format": "pt"}}, []byte(nil)
	add := func(name string, value func(i int) float64, shape ...int) {
		if !wanted(name) {
			return
		}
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
	add("model.norm", ones, width)
	for i := range layers {
		layer := fmt.Sprintf("model.layers.%d.", i)
		for _, name := range []string{"input", "post_attention"} {
			add(layer+name+"_layernorm", ones, width)
		}
		for _, name := range []string{"self_attn.q", "self_attn.o", "mlp.gate", "mlp.up", "mlp.down"} {
			add(layer+name+"_proj", noise, width, width)
		}
		for _, name := range []string{"k", "v"} {
			add(layer+"self_attn."+name+"_proj", noise, width/heads*kvHeads, width)
		}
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
