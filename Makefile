# The flags are the same everywhere, so that every target shares one build cache.
GO = CGO_ENABLED=0 go
BUILDFLAGS = -trimpath

.PHONY: build demo test bench temporal

build:
	$(GO) build $(BUILDFLAGS) -o bin/astray ./cmd/astray

# demo measures a small open model on this machine. It costs nothing.
demo: build
	sh scripts/install-llama.sh
	bin/astray run

# RACE=1 adds the race detector, which needs a C compiler on Linux.
test:
	$(if $(RACE),go test -race,$(GO) test) $(BUILDFLAGS) $(TESTFLAGS) ./...

bench: build bin/inspect/ready
	$(GO) run $(BUILDFLAGS) ./bench -python bin/inspect/bin/python $(BENCHFLAGS)

bin/inspect/ready:
	python3 -m venv bin/inspect
	bin/inspect/bin/pip install --quiet inspect-ai openai
	touch $@

# temporal serves a development Temporal on loopback, until Ctrl-C.
temporal:
	sh scripts/temporal.sh
