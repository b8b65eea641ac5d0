package astray_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"regexp"
	"strconv"
	"testing"

	"github.com/astray-eval/astray"
	"github.com/astray-eval/astray/chat"
	"github.com/astray-eval/astray/remedy"
)

// forgetful adds up the numbers in the latest message, and reads no other.
var forgetful = chat.ModelFunc(func(_ context.Context, req chat.Request) (chat.Reply, error) {
	sum := 0
	for _, digits := range regexp.MustCompile(`\d+`).FindAllString(req.Messages[len(req.Messages)-1].Content, -1) {
		n, _ := strconv.Atoi(digits)
		sum += n
	}
	return chat.Reply{Text: fmt.Sprintf("The answer is %d.", sum)}, nil
})

// Any chat.Model can be measured. This one is a toy that forgets.
func ExampleRun() {
	report, err := astray.Run(context.Background(), astray.Options{
		Models:   []astray.Model{{Name: "forgetful", Chat: forgetful}},
		Data:     []string{"testdata/sums.jsonl"},
		Settings: []string{"full", "sharded"},
		Remedies: []string{"none", "auto"},
		Runs:     2,
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range report.Cells {
		fmt.Println(c.Setting, c.Remedy, c.Performance.Value)
	}
	// Output:
	// full none 100
	// sharded none 0
	// sharded auto 100
}

func ExampleRun_hosted() {
	report, err := astray.Run(context.Background(), astray.Options{
		Models: []astray.Model{{Name: "openai/gpt-6-luna"}},
		Data:   []string{"standard"},
		Tasks:  []string{"math"},
		Budget: 2,
		Store:  "astray.db",
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := report.Write(os.Stdout, "table"); err != nil {
		log.Fatal(err)
	}
}

func ExampleOpen() {
	ctx := context.Background()
	client, err := astray.Open(ctx, "ollama/llama3.2")
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	model := remedy.Auto(remedy.AutoOptions{})(client)
	reply, err := model.Complete(ctx, chat.Request{Messages: []chat.Message{{Role: chat.User, Content: "Hello"}}})
	fmt.Println(reply.Text, err)
}

// A test like this one, with your own model, keeps it from getting lost.
func TestAssistantKeepsTrack(t *testing.T) {
	assistant := remedy.Auto(remedy.AutoOptions{})(forgetful)
	report, err := astray.Run(t.Context(), astray.Options{
		Models: []astray.Model{{Name: "assistant", Chat: assistant}},
		Data:   []string{"testdata/sums.jsonl"},
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(report.Drops) == 0 {
		t.Fatal("nothing was measured")
	}
	for _, drop := range report.Drops {
		if drop.Points.Value > 10 {
			t.Errorf("%s loses %.0f points over several turns", drop.Task, drop.Points.Value)
		}
	}
}
