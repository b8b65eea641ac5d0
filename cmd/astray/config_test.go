package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/astray-eval/astray/cmd/astray/internal/config"
)

func TestConfigSetsFlagsThatTheCommandLineDoesNot(t *testing.T) {
	sh := newShell(t)
	sh.write("astray.yaml", "store: usual.db\n")
	sh.write("other.yaml", "report:\n  store: other.db\n")
	wantText(t, sh.exits(2, "report").stderr, "usual.db")
	wantText(t, sh.exits(2, "report", "--config", "other.yaml").stderr, "other.db")
	wantText(t, sh.exits(2, "report", "--store", "typed.db").stderr, "typed.db")
	wantText(t, sh.exits(2, "report", "--config", "absent.yaml").stderr, "absent.yaml")
}

func TestABrokenConfigIsBadInputButLeavesHelpWorking(t *testing.T) {
	sh := newShell(t)
	sh.write("astray.yaml", "\nstoer: a.db\n")
	wantText(t, sh.exits(2, "report").stderr, "astray.yaml:2", `"stoer"`, `"store"`)
	sh.ok("help", "report")
	sh.ok("completion", "bash")
}

func TestInitWritesExamplesThatWorkAndNeverOverwrites(t *testing.T) {
	sh := newShell(t)
	sh.ok("init")
	written, err := os.ReadFile(sh.path("astray.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if f, err := config.Read(sh.path("astray.yaml"), newRootCommand()); err != nil || len(f.Models) > 0 {
		t.Errorf("as written: %+v, %v", f, err)
	}

	edited := regexp.MustCompile(`(?m)^# `).ReplaceAllString(string(written), "")
	sh.write("astray.yaml", edited)
	f, err := config.Read(sh.path("astray.yaml"), newRootCommand())
	if err != nil || min(len(f.Models), len(f.Apps), len(f.Prices)) == 0 {
		t.Errorf("with every example in use: %+v, %v", f, err)
	}

	wantText(t, sh.exits(2, "init").stderr, "already exists")
	if after, _ := os.ReadFile(sh.path("astray.yaml")); string(after) != edited {
		t.Error("init changed the file")
	}
}
