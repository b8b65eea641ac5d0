package main

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/astray-eval/astray/cmd/astray/internal/config"
	"github.com/astray-eval/astray/internal/model"
)

// loadConfig reads the config file and sets cmd's flags from it.
func (g *globals) loadConfig(cmd *cobra.Command, _ []string) (err error) {
	if !readsConfig(cmd) {
		return nil
	}
	g.config, err = config.Read(cmp.Or(g.configPath, config.DefaultPath), cmd.Root())
	if g.configPath == "" && errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err == nil {
		err = g.config.Apply(cmd)
	}
	if err != nil {
		return badInput(err)
	}
	// Cobra checks these next, but its error would not exit as bad input.
	if err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
		return misuse(cmd, err)
	}
	return nil
}

// readsConfig is false for the commands that must work beside a broken file.
func readsConfig(cmd *cobra.Command) bool {
	if !cmd.HasParent() {
		return false
	}
	for cmd.Parent().HasParent() {
		cmd = cmd.Parent()
	}
	return !slices.Contains([]string{"init", "help", "version", "completion", cobra.ShellCompRequestCmd}, cmd.Name())
}

// providerOptions returns what every command's pool of models starts from.
func (g *globals) providerOptions(cmd *cobra.Command) model.Options {
	return model.Options{
		Models:   g.config.Models,
		Apps:     g.config.Apps,
		Prices:   g.config.Prices,
		SendKey:  g.sendKey,
		Warn:     func(text string) { notef(cmd, "warning: %s", text) },
		Progress: cmd.ErrOrStderr(),
	}
}
