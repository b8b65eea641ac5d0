package gguf

import (
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/astray-eval/astray/internal/model/local/gguf/tinymodel"
)

// That llama-server loads and runs the result is tested in model/local.

func TestRefusesWhatItMightConvertWrongly(t *testing.T) {
	model := tinymodel.New()
	short := maps.Clone(model)
	short["model.safetensors"] = model["model.safetensors"][:len(model["model.safetensors"])-1]
	smol := tinymodel.SmolLM3()
	halved, doubled := maps.Clone(smol), maps.Clone(smol)
	delete(halved, "model-00002-of-00002.safetensors")
	doubled["model.safetensors"] = model["model.safetensors"]
	for want, files := range map[string]tinymodel.Files{
		`architecture is "gemma2"`:      model.With(configFile, `"llama"`, `"gemma2"`),
		"scaled position":               model.With(configFile, `{`, `{"rope_scaling":{"factor":8},`),
		"position embeddings":           model.With(configFile, `{`, `{"rope_parameters":{"rope_type":"llama3"},`),
		"sliding-window":                model.With(configFile, `{`, `{"use_sliding_window":true,`),
		`activation "gelu"`:             model.With(configFile, `{`, `{"hidden_act":"gelu",`),
		"missing or out of range":       model.With(configFile, `"num_attention_heads"`, `"heads"`),
		"do not make heads of 48":       model.With(configFile, `{`, `{"head_dim":48,`),
		"beyond the model's 100":        model.With(configFile, `288`, `100`),
		"only tokenizers like":          model.With(tokenizerFile, `"BPE"`, `"Unigram"`),
		"SmolLM, Qwen2 and Llama 3":     model.With(tokenizerFile, `digits":true`, `digits":false`),
		"not a chat model":              model.With(tokenizerConfigFile, `chat_template`, `other`),
		"eos_token is not":              model.With(tokenizerConfigFile, `"eos_token":"`, `"eos_token":"no`),
		"its type is BOOL":              model.With("model.safetensors", `BF16`, `BOOL`),
		"lm_tail.weight cannot be":      model.With("model.safetensors", `lm_head`, `lm_tail`),
		"does not fit its shape":        model.With("model.safetensors", `[288,64]`, `[999,64]`),
		"in none of its files":          halved,
		"in two of its files":           doubled,
		"every fourth layer":            smol.With(configFile, `{`, `{"no_rope_layers":[1,0,1,0],`),
		"fourth layer, and no other":    smol.With(configFile, `{`, `{"no_rope_layer_interval":2,`),
		"without position":              smol.With(configFile, `{`, `{"no_rope_layers":[1,1,1],`),
		"Llama 3 can be":                smol.With(tokenizerFile, `"ignore_merges":true`, `"ignore_merges":false`),
		"cut short":                     short,
		"not a safetensors file":        model.With("model.safetensors", "", "<html>Sign in"),
		"there is no model.safetensors": {configFile: model[configFile], tokenizerFile: model[tokenizerFile], tokenizerConfigFile: model[tokenizerConfigFile]},
	} {
		if err := Convert(t.Context(), io.Discard, files.Save(t), Q8); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestSmolLM3IsLlamaButForItsNameAndRope(t *testing.T) {
	convert := func(files tinymodel.Files) string {
		var out strings.Builder
		if err := Convert(t.Context(), &out, files.Save(t), F16); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	files := tinymodel.SmolLM3().With(configFile, `{`, `{"no_rope_layers":[1,1,1,0],`)
	smol, llama := convert(files), convert(files.With(configFile, "smollm3", "llama"))
	const weights = 200_000 // bytes; the header is before them
	if smol[len(smol)-weights:] != llama[len(llama)-weights:] {
		t.Error("the weights differ")
	}
	if want := appendValue([]byte("smollm3.rope.freq_base"), float32(2e6)); !strings.Contains(smol, string(want)) {
		t.Error("the base is not transformers' default for SmolLM3")
	}
}

func TestATokenizerWithOnlyByteLevelIsGPT2s(t *testing.T) {
	var out strings.Builder
	files := tinymodel.New().With(tokenizerFile, `"type":"Sequence"`, `"type":"ByteLevel","use_regex":true`)
	if err := Convert(t.Context(), &out, files.Save(t), Q8); err != nil {
		t.Fatal(err)
	}
	if want := appendValue([]byte("tokenizer.ggml.pre"), "gpt-2"); !strings.Contains(out.String(), string(want)) {
		t.Error("the tokenizer has another name")
	}
}

func TestOtherTemplatesAreKeptAsTheyAre(t *testing.T) {
	for _, template := range []string{"{{ messages }}", "<tool_call><args-json-object>{{ message.tool_calls }}"} {
		if got := withToolCalls(template); got != template {
			t.Errorf("%q became %q", template, got)
		}
	}
}

func TestInterleavePairsTheHalvesOfEachHead(t *testing.T) {
	numbered := tensor{shape: []int{12, 1}, readRow: func(i int, row []float32) error {
		row[0] = float32(i)
		return nil
	}}
	mixed, err := interleave(numbered, 6)
	if err != nil {
		t.Fatal(err)
	}
	got := make([]float32, 12)
	for i := range got {
		if err := mixed.readRow(i, got[i:]); err != nil {
			t.Fatal(err)
		}
	}
	if want := []float32{0, 3, 1, 4, 2, 5, 6, 9, 7, 10, 8, 11}; !slices.Equal(got, want) {
		t.Errorf("rows %v, want %v", got, want)
	}
}

func TestQ8IsWithinAStepOfEachWeight(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, spread := range []float64{0, 0.02, 1, 300} {
		block := make([]float32, q8Block)
		for i := range block {
			block[i] = float32(random.NormFloat64() * spread)
		}
		data := appendQ8(nil, block)
		scale := float16.Frombits(le.Uint16(data)).Float32()
		for i, want := range block {
			if got := scale * float32(int8(data[2+i])); !(math.Abs(float64(got-want)) <= spread/50) {
				t.Errorf("%v became %v", want, got)
			}
		}
	}
}

func TestEveryFloatTypeIsRead(t *testing.T) {
	for dtype, data := range map[string][]byte{"F32": {0, 0, 0x20, 0xC0}, "BF16": {0x20, 0xC0}, "F16": {0, 0xC1}} {
		if width, decode := decoder(dtype); width != len(data) || decode(data) != -2.5 {
			t.Errorf("%s: %v in %d bytes, want -2.5", dtype, decode(data), width)
		}
	}
}
