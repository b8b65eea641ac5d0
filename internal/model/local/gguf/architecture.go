package gguf

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

const configFile = "config.json"

// A config is a model's config.json.
type config struct {
	Type          string  `json:"model_type"` // also llama.cpp's name for the architecture
	Activation    string  `json:"hidden_act"`
	Context       uint32  `json:"max_position_embeddings"`
	Width         uint32  `json:"hidden_size"`
	FeedForward   uint32  `json:"intermediate_size"`
	Layers        uint32  `json:"num_hidden_layers"`
	Heads         uint32  `json:"num_attention_heads"`
	KVHeads       uint32  `json:"num_key_value_heads"`
	HeadWidth     uint32  `json:"head_dim"`
	Vocabulary    uint32  `json:"vocab_size"`
	Epsilon       float32 `json:"rms_norm_eps"`
	SlidingWindow bool    `json:"use_sliding_window"`

	// SmolLM3 has layers without position embeddings: those with a 0 in the list,
	// or if there is no list, each one whose number is a multiple of the interval.
	RopeLayers     []int `json:"no_rope_layers"`
	NoRopeInterval int   `json:"no_rope_layer_interval"`

	RopeTheta   float32   `json:"rope_theta"`
	RopeScaling *struct{} `json:"rope_scaling"`
	Rope        struct {  // where transformers 5 keeps those two
		Theta float32 `json:"rope_theta"`
		Type  string  `json:"rope_type"`
	} `json:"rope_parameters"`
}

const (
	maxVocabulary = 1 << 22
	maxLayers     = 1 << 10

	// llama.cpp reads this from no file: it assumes it of every SmolLM3.
	noRopeInterval = 4
)

func readConfig(dir string) (*config, error) {
	c := &config{Activation: "silu", Epsilon: 1e-6, NoRopeInterval: noRopeInterval} // transformers' defaults
	if err := readJSON(dir, configFile, c); err != nil {
		return nil, err
	}
	switch {
	case c.Type != "llama" && c.Type != "qwen2" && c.Type != "smollm3":
		return nil, fmt.Errorf("its architecture is %q, and only llama, qwen2 and smollm3 can be converted", c.Type)
	case c.RopeScaling != nil || cmp.Or(c.Rope.Type, "default") != "default":
		return nil, fmt.Errorf("%s: scaled position embeddings cannot be converted", configFile)
	case c.SlidingWindow:
		return nil, fmt.Errorf("%s: sliding-window attention cannot be converted", configFile)
	case c.Activation != "silu":
		return nil, fmt.Errorf("%s: the activation %q cannot be converted", configFile, c.Activation)
	case min(c.Context, c.Width, c.FeedForward, c.Layers, c.Heads, c.Vocabulary) == 0,
		c.Vocabulary > maxVocabulary, c.Layers > maxLayers:
		return nil, fmt.Errorf("%s: a size of the model is missing or out of range", configFile)
	case c.Type == "smollm3" && !c.skipsRopeAsLlamaCppDoes():
		return nil, fmt.Errorf("%s: llama.cpp needs every fourth layer, and no other, to be without position embeddings",
			configFile)
	}
	usualTheta := float32(10_000)
	if c.Type == "smollm3" {
		usualTheta = 2_000_000
	}
	c.RopeTheta = cmp.Or(c.Rope.Theta, c.RopeTheta, usualTheta)
	c.KVHeads = cmp.Or(c.KVHeads, c.Heads)
	c.HeadWidth = cmp.Or(c.HeadWidth, c.Width/c.Heads)
	return c, nil
}

func (c *config) skipsRopeAsLlamaCppDoes() bool {
	if c.RopeLayers == nil {
		return c.NoRopeInterval == noRopeInterval
	}
	for i, used := range c.RopeLayers {
		if (used == 0) != ((i+1)%noRopeInterval == 0) {
			return false
		}
	}
	return len(c.RopeLayers) >= int(c.Layers)
}

func (c *config) fields() []field {
	return []field{
		{"general.architecture", c.Type},
		{"general.quantization_version", uint32(2)},
		{c.Type + ".context_length", c.Context},
		{c.Type + ".embedding_length", c.Width},
		{c.Type + ".feed_forward_length", c.FeedForward},
		{c.Type + ".block_count", c.Layers},
		{c.Type + ".vocab_size", c.Vocabulary},
		{c.Type + ".attention.head_count", c.Heads},
		{c.Type + ".attention.head_count_kv", c.KVHeads},
		{c.Type + ".attention.key_length", c.HeadWidth},
		{c.Type + ".attention.value_length", c.HeadWidth},
		{c.Type + ".attention.layer_norm_rms_epsilon", c.Epsilon},
		{c.Type + ".rope.dimension_count", c.HeadWidth},
		{c.Type + ".rope.freq_base", c.RopeTheta},
	}
}

// tensors returns the weights in f as llama.cpp wants them.
func (c *config) tensors(f *os.File, precision Precision) ([]tensor, error) {
	sources, err := readSafetensors(f)
	if err != nil {
		return nil, err
	}
	var tensors []tensor
	for _, t := range sources {
		if strings.HasSuffix(t.name, ".rotary_emb.inv_freq") {
			continue // follows from the config
		}
		name, ok := c.rename(t.name)
		if !ok {
			return nil, fmt.Errorf("the tensor %s cannot be converted", t.name)
		}
		t.name = name
		if c.Type != "qwen2" && (strings.Contains(name, ".attn_q.") || strings.Contains(name, ".attn_k.")) {
			if t, err = interleave(t, int(c.HeadWidth)); err != nil {
				return nil, err
			}
		}
		if len(t.shape) == 2 && t.columns()%q8Block == 0 {
			t.precision = precision
		}
		tensors = append(tensors, t)
	}
	return tensors, nil
}

// checkWhole makes sure that the files together hold each tensor once. The
// output layer may be left out, as it is when it repeats the embeddings.
func (c *config) checkWhole(tensors []tensor) error {
	found := map[string]bool{}
	for _, t := range tensors {
		if found[t.name] {
			return fmt.Errorf("the tensor %s is in two of its files", t.name)
		}
		found[t.name] = true
	}
	needed := []string{"model.embed_tokens.weight", "model.norm.weight"}
	for layer := range c.Layers {
		for _, module := range slices.Sorted(maps.Keys(layerNames)) {
			needed = append(needed, fmt.Sprintf("model.layers.%d.%s.weight", layer, module))
		}
	}
	for _, name := range needed {
		if renamed, _ := c.rename(name); !found[renamed] {
			return fmt.Errorf("the tensor %s is in none of its files", name)
		}
	}
	return nil
}

// These give llama.cpp's names for the modules of transformers.
var (
	outerNames = map[string]string{
		"model.embed_tokens.weight": "token_embd.weight",
		"model.norm.weight":         "output_norm.weight",
		"lm_head.weight":            "output.weight",
	}
	layerNames = map[string]string{
		"input_layernorm":          "attn_norm",
		"self_attn.q_proj":         "attn_q",
		"self_attn.k_proj":         "attn_k",
		"self_attn.v_proj":         "attn_v",
		"self_attn.o_proj":         "attn_output",
		"post_attention_layernorm": "ffn_norm",
		"mlp.gate_proj":            "ffn_gate",
		"mlp.up_proj":              "ffn_up",
		"mlp.down_proj":            "ffn_down",
	}
)

func (c *config) rename(name string) (string, bool) {
	rest, inLayer := strings.CutPrefix(name, "model.layers.")
	if !inLayer {
		name, ok := outerNames[name]
		return name, ok
	}
	layer, rest, _ := strings.Cut(rest, ".")
	suffix := ".weight"
	if c.Type == "qwen2" && strings.HasSuffix(rest, ".bias") {
		suffix = ".bias"
	}
	module, ok := layerNames[strings.TrimSuffix(rest, suffix)]
	return "blk." + layer + "." + module + suffix, ok
}

// interleave reorders the rows of each attention head. To encode position,
// transformers rotates row i with row i+width/2, while llama.cpp's Llama and
// SmolLM3 rotate neighbours.
func interleave(t tensor, width int) (tensor, error) {
	if width == 0 || width%2 != 0 || t.rows()%width != 0 {
		return t, fmt.Errorf("%s has %d rows, which do not make heads of %d", t.name, t.rows(), width)
	}
	read := t.readRow
	t.readRow = func(i int, row []float32) error {
		inHead := i % width
		return read(i-inHead+inHead/2+inHead%2*width/2, row)
	}
	return t, nil
}
