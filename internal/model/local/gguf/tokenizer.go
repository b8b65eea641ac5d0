package gguf

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	tokenizerFile       = "tokenizer.json"
	tokenizerConfigFile = "tokenizer_config.json"
	templateFile        = "chat_template.jinja"
)

// llama.cpp's kinds of token.
const (
	normalToken  int32 = 1
	controlToken int32 = 3
	addedToken   int32 = 4
	unusedToken  int32 = 5
)

// A tokenizer is a model's tokenizer.json.
type tokenizer struct {
	Added []struct {
		ID      uint32
		Content string
		Special bool
	} `json:"added_tokens"`
	Splitter splitter `json:"pre_tokenizer"`
	Model    struct {
		Type   string
		Vocab  json.RawMessage // its shape depends on Type
		Merges []merge
		// WholeWords has a word that is in Vocab be that token, whatever Merges would make of it.
		WholeWords bool `json:"ignore_merges"`
	}
}

// A merge is written as "a b" or as ["a", "b"].
type merge string

func (m *merge) UnmarshalJSON(data []byte) error {
	var pair []string
	if json.Unmarshal(data, &pair) == nil {
		*m = merge(strings.Join(pair, " "))
		return nil
	}
	return json.Unmarshal(data, (*string)(m))
}

// A tokenName is written as a string or as {"content": string}.
type tokenName struct{ Content string }

func (t *tokenName) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &t.Content) == nil {
		return nil
	}
	return json.Unmarshal(data, (*struct{ Content string })(t))
}

// A splitter cuts text into words before their bytes are merged.
type splitter struct {
	Type         string
	Steps        []splitter `json:"pretokenizers"`
	Pattern      struct{ Regex string }
	SingleDigits bool `json:"individual_digits"`
	PrefixSpace  bool `json:"add_prefix_space"`
	GPT2Words    bool `json:"use_regex"`
}

// These differ in how many digits make a word.
const (
	qwen2Words  = beforeDigits + `\p{N}` + afterDigits
	llama3Words = beforeDigits + `\p{N}{1,3}` + afterDigits

	beforeDigits = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|`
	afterDigits  = `| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`
)

// name returns llama.cpp's name for t, or "". Under a wrong name a model
// would still run, but on tokens that it was not trained on.
func (t *tokenizer) name() string {
	s := t.Splitter
	// transformers 5 saves SmolLM's tokenizer in this form, and trains with it so.
	if s.Type == "ByteLevel" && s.GPT2Words && !s.PrefixSpace && !t.Model.WholeWords {
		return "gpt-2"
	}
	if len(s.Steps) != 2 || s.Steps[1].Type != "ByteLevel" || s.Steps[1].PrefixSpace {
		return ""
	}
	switch first, bytes := s.Steps[0], s.Steps[1]; {
	case first.SingleDigits && bytes.GPT2Words:
		return "smollm"
	case first.Pattern.Regex == qwen2Words && !bytes.GPT2Words:
		return "qwen2"
	case first.Pattern.Regex == llama3Words && !bytes.GPT2Words && t.Model.WholeWords:
		return "llama-bpe"
	}
	return ""
}

// vocabulary returns the text and kind of each of a model's size tokens.
func (t *tokenizer) vocabulary(size uint32) ([]string, []int32, error) {
	var ids map[string]uint32
	if err := json.Unmarshal(t.Model.Vocab, &ids); err != nil {
		return nil, nil, err
	}
	tokens, kinds := make([]string, size), make([]int32, size)
	for id := range tokens {
		tokens[id], kinds[id] = fmt.Sprintf("[PAD%d]", id), unusedToken
	}
	var err error
	set := func(id uint32, text string, kind int32) {
		if id >= size {
			err = fmt.Errorf("token %d is beyond the model's %d", id, size)
			return
		}
		tokens[id], kinds[id] = text, kind
	}
	for text, id := range ids {
		set(id, text, normalToken)
	}
	for _, added := range t.Added {
		if added.Special {
			set(added.ID, added.Content, controlToken)
		} else {
			set(added.ID, added.Content, addedToken)
		}
	}
	return tokens, kinds, err
}

func tokenizerFields(dir string, size uint32) ([]field, error) {
	var t tokenizer
	if err := readJSON(dir, tokenizerFile, &t); err != nil {
		return nil, err
	}
	if t.Model.Type != "BPE" || t.name() == "" {
		return nil, errors.New("only tokenizers like those of GPT-2, SmolLM, Qwen2 and Llama 3 can be converted")
	}
	tokens, kinds, err := t.vocabulary(size)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", tokenizerFile, err)
	}
	merges := make([]string, len(t.Model.Merges))
	for i, m := range t.Model.Merges {
		merges[i] = string(m)
	}
	chat, err := chatFields(dir, tokens)
	if err != nil {
		return nil, err
	}
	return append([]field{
		{"tokenizer.ggml.model", "gpt2"},
		{"tokenizer.ggml.pre", t.name()},
		{"tokenizer.ggml.tokens", tokens},
		{"tokenizer.ggml.token_type", kinds},
		{"tokenizer.ggml.merges", merges},
	}, chat...), nil
}

// chatFields returns the chat template and the tokens that it refers to.
func chatFields(dir string, tokens []string) ([]field, error) {
	var c struct {
		Template string    `json:"chat_template"`
		Begin    tokenName `json:"bos_token"`
		End      tokenName `json:"eos_token"`
	}
	if err := readJSON(dir, tokenizerConfigFile, &c); err != nil {
		return nil, err
	}
	if template, err := os.ReadFile(filepath.Join(dir, templateFile)); err == nil {
		c.Template = string(template)
	} else if !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	if c.Template == "" {
		return nil, errors.New("it has no chat template, so it is not a chat model")
	}
	end := slices.Index(tokens, c.End.Content)
	if end < 0 {
		return nil, fmt.Errorf("%s: eos_token is not in the vocabulary", tokenizerConfigFile)
	}
	fields := []field{
		{"tokenizer.chat_template", withToolCalls(c.Template)},
		{"tokenizer.ggml.eos_token_id", uint32(end)},
		{"tokenizer.ggml.add_bos_token", false}, // a template that wants one writes it
	}
	if begin := slices.Index(tokens, c.Begin.Content); begin >= 0 {
		fields = append(fields, field{"tokenizer.ggml.bos_token_id", uint32(begin)})
	}
	return fields, nil
}
