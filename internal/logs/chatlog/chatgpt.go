package chatlog

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/astray-eval/astray/chat"
)

// readChatGPT reads a conversation of a ChatGPT export. Its messages form a tree,
// of which the user last saw the branch that ends in "current_node".
func (b *builder) readChatGPT(o object) error {
	b.ID, b.Model = o.text("conversation_id", "id"), o.text("default_model_slug")
	nodes := map[string]gjson.Result{}
	for _, node := range objectOf(o.get("mapping")) {
		nodes[node.name] = node.value
	}
	id := o.text("current_node")
	if id == "" {
		return errors.New(`has no "current_node" to tell which branch the user saw`)
	}
	var branch []object
	for id != "" {
		node := objectOf(nodes[id])
		if node == nil {
			return fmt.Errorf(`the node %.40q is missing from "mapping", or is its own ancestor`, id)
		}
		delete(nodes, id)
		branch, id = append(branch, objectOf(node.get("message"))), node.text("parent")
	}
	for _, message := range slices.Backward(branch) {
		if err := b.addShown(message); err != nil {
			return fmt.Errorf("the message %.40q: %w", message.text("id"), err)
		}
	}
	return nil
}

// addShown adds a message of the export if the user wrote it or was shown it.
func (b *builder) addShown(m object) error {
	author, metadata, content := m.get("author").Get("role"), objectOf(m.get("metadata")), objectOf(m.get("content"))
	role := roleOf(author.Str)
	if m == nil || role == chat.System || role == chat.Tool || cmp.Or(m.text("recipient"), "all") != "all" ||
		metadata.get("is_visually_hidden_from_conversation").Bool() {
		return nil
	}
	switch content.text("content_type") {
	case "thoughts", "reasoning_recap", "model_editable_context", "user_editable_context", "system_error":
		return nil
	}
	b.Model = cmp.Or(metadata.text("model_slug"), b.Model)
	b.Media = b.Media || metadata.get("attachments").Get("0").Exists()
	return b.addMessage(object{{"role", author}, {"content", content.get("parts", "text")}}, "")
}
