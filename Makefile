# Only Go and make are needed, except where a target says otherwise.

GO      ?= go
PYTHON  ?= python3
PREFIX  ?=
DESTDIR ?=

# The version is the latest tag, else the commit, else (outside a clone) just "devel".
describe = $(shell test -e .git && git describe --dirty $(1) 2>/dev/null)
VERSION ?= $(or $(call describe,--tags),devel$(addprefix -,$(call describe,--always)))

PLATFORMS ?= linux/amd64 linux/arm64 darwin/arm64

BUILD = CGO_ENABLED=0 $(GO) build -buildvcs=false
STAMP = -X github.com/seispipe/pipe/pipeline/internal/job.version=$(VERSION)
MAIN  = ./pipeline/cmd/pipe

.PHONY: build install demo dist test test-operators test-compat test-peers test-slurm test-mount test-s3 test-arm64 test-dist baseline bench generate lint clean

build:
	$(BUILD) -ldflags '$(STAMP)' -o bin/pipe $(MAIN)

# With PREFIX, into its bin and share folders. Without, where `go install` would put it.
install: build
	@mkdir -p "$(DESTDIR)$(bindir)"
	install -m 755 bin/pipe "$(DESTDIR)$(bindir)/pipe"
	@$(if $(PREFIX),$(call share,$(DESTDIR)$(prefix)/share))
	@case ":$$PATH:" in *":$(bindir):"*) ;; *) echo "Add $(bindir) to your PATH." ;; esac

demo: build
	bin/pipe run examples/demo.yaml --memory 128MiB --report out/report.html

# An archive for each platform, laid out like a PREFIX, and their checksums.
dist: build
	rm -rf dist
	@set -e; for platform in $(PLATFORMS); do \
		os=$${platform%/*} arch=$${platform#*/}; name=pipe-$(subst /,-,$(VERSION))-$$os-$$arch; \
		echo "dist/$$name.tar.gz"; \
		GOOS=$$os GOARCH=$$arch $(BUILD) -trimpath -ldflags '-s -w $(STAMP)' -o dist/$$name/bin/pipe $(MAIN); \
		$(call share,dist/$$name/share); \
		mkdir -p dist/$$name/share/doc/pipe/examples; \
		cp -R LICENSE $(wildcard README.md) docs dist/$$name/share/doc/pipe; \
		cp examples/*.yaml dist/$$name/share/doc/pipe/examples; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
	done
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) *.tar.gz > SHA256SUMS

test:
	$(GO) test -timeout 30m ./...

# Holds each operator to its bits and its memory. Profiling them all takes minutes.
test-operators:
	$(GO) test -timeout 30m -tags operators $(call tagged,operators)

# Holds the code to the last release: its API, workflows and programs.
test-compat:
	$(GO) test -C examples/compat -count 1 .

# Freezes the checkout in RELEASE, by default this one, for test-compat.
baseline:
	$(GO) run -C examples/compat . "$(abspath $(or $(RELEASE),.))"

# Needs Python with the packages in examples/peers, and the files in $PIPE_TEST_DATA.
test-peers:
	$(GO) test -timeout 30m -tags peers $(call tagged,peers)
	$(PYTHON) -m pytest examples/peers

# Needs Slurm's programs.
test-slurm:
	$(GO) test -count 1 -timeout 30m -tags slurm $(call tagged,slurm)

# Needs root and FUSE. Kills, damage and shards, on storage whose every request waits.
test-mount:
	examples/tools/on-slowfs $(GO) test -count 1 -tags mount -run 'Kills$$|ResumeRedoes|Distant|Presumed' $(MAIN) -kills 6

# Needs minio, which it starts on loopback.
test-s3:
	$(GO) test -count 1 -tags s3 -run S3 $(MAIN)

# Needs qemu-user, and Linux 6.7. The kernels, the formats and the main job, as built for linux/arm64.
test-arm64:
	examples/tools/on-arm64 $(GO) test ./kernels/... ./io/...
	examples/tools/on-arm64 $(GO) test -run 'Scripts/run_chain' $(MAIN)

# Needs git. It tests the last commit, in a clone.
test-dist:
	$(GO) test -count 1 -timeout 30m -tags dist -run Packaging -v $(MAIN)

# Needs Python with numpy, scipy and dask. BENCH=all runs every experiment.
bench:
	$(GO) run ./examples/bench $(BENCH)

generate:
	$(GO) generate ./kernels/...

# Needs golangci-lint and ruff.
lint:
	golangci-lint run --allow-serial-runners --build-tags operators,peers,slurm,mount,s3,dist ./...
	cd kernels/internal/gen && golangci-lint run --allow-serial-runners ./...
	cd examples/compat && golangci-lint run --allow-serial-runners ./...
	ruff check .
	ruff format --check .

clean:
	rm -rf bin dist out

# tagged picks out the tests that are behind a build tag, and their packages.
tagged = -run '^($(shell sed -n 's/^func \(Test[[:alnum:]]*\).*/\1/p' $(call behind,$(1)) | paste -s -d '|' -))$$' $(sort $(dir $(call behind,$(1))))
behind = $(shell grep -rl --include '*_test.go' '^//go:build $(1)' .)

# Some shells leave the tilde of PREFIX=~/.local to us.
prefix = $(if $(filter ~/%,$(PREFIX)),$(HOME)$(PREFIX:~%=%),$(PREFIX))
gobin  = $(or $(shell $(GO) env GOBIN),$(shell $(GO) env GOPATH | cut -d : -f 1)/bin)
bindir = $(if $(PREFIX),$(prefix)/bin,$(gobin))

# share writes the man page and the completion scripts where each is looked for under a folder.
share = set -e; share="$(1)"; \
	mkdir -p "$$share/man/man1" "$$share/bash-completion/completions" \
		"$$share/zsh/site-functions" "$$share/fish/vendor_completions.d"; \
	bin/pipe manual > "$$share/man/man1/pipe.1"; \
	bin/pipe completion bash > "$$share/bash-completion/completions/pipe"; \
	bin/pipe completion zsh > "$$share/zsh/site-functions/_pipe"; \
	bin/pipe completion fish > "$$share/fish/vendor_completions.d/pipe.fish"
