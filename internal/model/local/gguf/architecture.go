package gguf

import (
	"cmp"
	"fmt"
	"os"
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

	RopeTheta   float32   `json:"rope_theta"`
	RopeScaling *struct{} `json:"rope_scaling"`
	Rope        struct {  // where transformers 5 keeps those two
		Theta float32 `json:"rope_theta"`
		Type  string  `json:"rope_type"`
	} `json:"rope_parameters"`
}

const maxVocabulary = 1 << 22

func readConfig(dir string) (*config, error) {
	c := &config{Activation: "silu", Epsilon: 1e-6, RopeTheta: 10000} // transformers' defaults
	if err := readJSON(dir, configFile, c); err != nil {
		return nil, err
	}
	switch {
	case c.Type != "llama" && c.Type != "qwen2":
		return nil, fmt.Errorf("its architecture is %q, and only llama and qwen2 can be converted", c.Type)
	case c.RopeScaling != nil || cmp.Or(c.Rope.Type, "default") != "default":
		return nil, fmt.Errorf("%s: scaled position embeddings cannot be converted", configFile)
	case c.SlidingWindow:
		return nil, fmt.Errorf("%s: sliding-window attention cannot be converted", configFile)
	case c.Activation != "silu":
		return nil, fmt.Errorf("%s: the activation %q cannot be converted", configFile, c.Activation)
	case min(c.Context, c.Width, c.FeedForward, c.Layers, c.Heads, c.Vocabulary) == 0 || c.Vocabulary > maxVocabulary:
		return nil, fmt.Errorf("%s: a size of the model is missing or out of range", configFile)
	}
	c.KVHeads = cmp.Or(c.KVHeads, c.Heads)
	c.HeadWidth = cmp.Or(c.HeadWidth, c.Width/c.Heads)
	return c, nil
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
		{c.Type + ".rope.freq_base", cmp.Or(c.Rope.Theta, c.RopeTheta)},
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
		if c.Type == "llama" && (strings.Contains(name, ".attn_q.") || strings.Contains(name, ".attn_k.")) {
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
// transformers rotates row i with row i+width/2, while llama.cpp's Llama
// rotates neighbours.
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
