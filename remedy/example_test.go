package remedy_test

import (
	"context"
	"fmt"
	"log"

	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/remedy"
)

func ExampleAuto() {
	// This model prints what it is shown. Yours would call a provider.
	var model chat.Model = chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
		for _, m := range req.Messages {
			fmt.Printf("%s: %s\n", m.Role, m.Content)
		}
		return chat.Reply{Text: "$54"}, nil
	})
	model = remedy.Auto(remedy.AutoOptions{})(model)

	_, err := model.Complete(context.Background(), chat.Request{Messages: []chat.Message{
		{Role: chat.User, Content: "What will the paint for my fence cost?"},
		{Role: chat.Assistant, Content: "Assuming 2 tins at $25, it will cost $50."},
		{Role: chat.User, Content: "The fence takes 3 tins."},
		{Role: chat.Assistant, Content: "Then it will cost $75."},
		{Role: chat.User, Content: "A tin costs $18."},
	}})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// user: What will the paint for my fence cost?
	// assistant: Assuming 2 tins at $25, it will cost $50.
	// user: The fence takes 3 tins.
	// assistant: Then it will cost $75.
	// user: (This repeats my earlier messages with my latest. It is not a second request.)
	//
	// What will the paint for my fence cost? The fence takes 3 tins. A tin costs $18.
}
