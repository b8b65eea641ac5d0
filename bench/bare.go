//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"strconv"

	"golang.org/x/sync/errgroup"
)

// playBare is the floor: it makes the calls, and neither grades nor stores.
// Its arguments are the base URL, the model, the data file and the runs.
func playBare(args []string) error {
	url, name := args[0]+"/chat/completions", args[1]
	data, err := os.ReadFile(args[2])
	if err != nil {
		return err
	}
	runs, err := strconv.Atoi(args[3])
	if err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: atOnce}}
	var g errgroup.Group
	g.SetLimit(atOnce)
	for line := range bytes.Lines(data) {
		var p problem
		if err := json.Unmarshal(line, &p); err != nil {
			return err
		}
		for range runs {
			g.Go(func() error {
				req := request{name, []message{{"system", p.System}}}
				for _, shard := range p.Shards {
					req.Messages = append(req.Messages, message{"user", shard})
					reply, err := complete(client, url, req)
					if err != nil {
						return err
					}
					req.Messages = append(req.Messages, reply)
				}
				return nil
			})
		}
	}
	return g.Wait()
}

func complete(client *http.Client, url string, req request) (message, error) {
	body, err := json.Marshal(req)
	if err != nil {
		return message{}, err
	}
	resp, err := client.Post(url, "application/json", bytes.NewReader(body))
	if err != nil {
		return message{}, err
	}
	defer resp.Body.Close()
	if body, err = io.ReadAll(resp.Body); err != nil {
		return message{}, err
	}
	var reply struct{ Choices []struct{ Message message } }
	if err := json.Unmarshal(body, &reply); err != nil || len(reply.Choices) == 0 {
		return message{}, errors.Join(errors.New("the model answered "+resp.Status), err)
	}
	return reply.Choices[0].Message, nil
}
