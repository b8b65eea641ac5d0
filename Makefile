# Every target compiles alike, so that they share one cache.
# A lazier garbage collector speeds the compiler through the providers' SDKs.
GO = GOGC=400 GOMEMLIMIT=3GiB CGO_ENABLED=$(if $(RACE),1,0) go
BUILDFLAGS = -trimpath

.PHONY: build demo test bench temporal

build:
	$(GO) build $(BUILDFLAGS) -ldflags=-w -o bin/astray ./cmd/astray

# demo measures a small open model on this machine. It costs nothing.
demo:
	sh scripts/install-llama.sh
	$(MAKE) --no-print-directory build
	bin/astray run

# RACE=1 adds the race detector, which needs a C compiler on Linux.
test:
	$(GO) test $(BUILDFLAGS) $(if $(RACE),-race) -vet=off -timeout 20m $(TESTFLAGS) ./...

bench: build bin/inspect/ready
	$(GO) build $(BUILDFLAGS) -o bin/bench ./bench
	bin/bench -python bin/inspect/bin/python $(BENCHFLAGS)

bin/inspect/ready:
	python3 -m venv bin/inspect
	bin/inspect/bin/pip install --quiet inspect-ai openai
	touch $@

# temporal serves a development Temporal on loopback, until Ctrl-C.
temporal:
	sh scripts/temporal.sh
