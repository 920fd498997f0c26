# Every target installs the tools it lacks into ${CAPWASM_CACHE:-~/.cache/capwasm}; see docs/testing.md.

CARGO := scripts/with.sh rust cargo
TARGET := $(or $(CARGO_TARGET_DIR),target)
BUILD := $(MAKE) --no-print-directory --jobs --file scripts/build.mk
PROGRAM := scripts/with.sh rust $(TARGET)/debug/capwasm
# For a program that runs after the build, and so need not ask cargo and go whether its plugins are up to date.
BUILT := CAPWASM_BUILT=1

comma := ,
SHIPPED := $(patsubst plugins/%/grant.yaml,%,$(wildcard plugins/*/grant.yaml))
PROVIDERS := $(or $(subst $(comma), ,$(CAPWASM_PROVIDERS)),$(filter-out capmox,$(SHIPPED)))

# `bench` and `soak` need no optimised build when both of these name another.
DIST := $(if $(and $(CAPWASM_BIN),$(CAPWASM_PLUGIN_DIR)),,build)

# What `dist` and `install` package: the optimised build or, with CAPWASM_PROFILE=debug, the quick one of the tests.
CAPWASM_PROFILE ?= release
PREFIX ?= $(HOME)/.local
ifeq ($(CAPWASM_PROFILE),release)
PACKAGED := build
PACKAGED_HOST := dist/capwasm
PACKAGED_PLUGINS := dist/plugins
else ifeq ($(CAPWASM_PROFILE),debug)
PACKAGED := $(if $(CAPWASM_BUILT),,debug debug-plugins)
PACKAGED_HOST := $(TARGET)/debug/capwasm
PACKAGED_PLUGINS := $(TARGET)/plugins
else
$(error CAPWASM_PROFILE is '$(CAPWASM_PROFILE)', and must be release or debug)
endif

.PHONY: help demo check test sweep upgrade-test pod-test fuzz build dist install debug-plugins up down bench soak crds docs lint prerequisites tools stack debug fixtures \
	lint-format lint-rust lint-go lint-scripts
.NOTPARALLEL:

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-12s %s\n", $$1, $$2 }' Makefile

demo: stack ## Create and delete a cluster on each provider, with real Cluster API and simulated infrastructure
	@$(BUILT) $(PROGRAM)-testbed demo

check: prerequisites lint-format ## Check a change quickly: format, lint, unit tests and the scenarios' steps
	@$(BUILD) simulators compiled unit-tests
	@$(MAKE) --no-print-directory lint-rust lint-go lint-scripts
	@scripts/docs.sh --check
	@$(BUILT) $(PROGRAM)-artifacts check

test: fixtures ## Run every test, end-to-end included
	@scripts/docs.sh --check
	@$(BUILT) $(PROGRAM)-artifacts test

sweep: fixtures ## Run every provider's scenarios with all of the sweep, of which `test` takes a share
	@CAPWASM_SWEEP=1/1 $(BUILT) $(PROGRAM)-artifacts test $(SHIPPED:%='plugins/% scenarios')

upgrade-test: fixtures ## Upgrade a fleet from the last release to this tree; this builds that release too
	scripts/release-upgrade.sh

pod-test: ## Run the image, the manifests and the chart under a real kubelet; this needs root
	@tests/pod/confine.sh --check
	@$(if $(CAPWASM_BUILT),,$(MAKE) --no-print-directory fixtures)
	$(BUILT) $(CARGO) test --workspace --locked --test pod \
		--config 'target."cfg(unix)".runner = ["$(CURDIR)/tests/pod/confine.sh"]' -- --nocapture

# With --workspace, the tests are the very ones that `test` builds.
fuzz: ## Fuzz each parser for CAPWASM_FUZZ_SECONDS, 120 by default
	CAPWASM_FUZZ_SECONDS=$${CAPWASM_FUZZ_SECONDS:-120} $(CARGO) test --workspace --locked --no-fail-fast --lib fuzz_

build: ## Build the optimised host, plugins and simulators into dist/
	@$(BUILD) go artifacts
	@$(PROGRAM)-artifacts dist

dist: $(PACKAGED) ## Package that as a tarball, a Helm chart and a clusterctl repository, in dist/
	@scripts/dist.sh tarball $(PACKAGED_HOST) dist $(PACKAGED_PLUGINS)
	@scripts/dist.sh chart $(PACKAGED_HOST) dist
	@scripts/dist.sh repository $(PACKAGED_HOST) dist

install: $(PACKAGED) ## Put what the tarball holds into PREFIX/lib/capwasm, and link PREFIX/bin/capwasm; PREFIX is ~/.local
	@scripts/dist.sh install $(PACKAGED_HOST) "$(DESTDIR)$(PREFIX)" $(PACKAGED_PLUGINS)

up: stack ## Start what the demo runs, and leave it running
	@$(BUILT) $(PROGRAM)-testbed up

down: ## Stop what `make up` started
	@$(BUILD) testbed
	@$(PROGRAM)-testbed down

bench: tools $(DIST) ## Measure the host, and any other controller beside it; ARGS=--help lists the options
	@$(BUILD) bench
	@$(PROGRAM)-bench bench $(ARGS)

soak: tools $(DIST) ## Work every provider for ten minutes while things go wrong
	@$(BUILD) bench
	@$(PROGRAM)-bench soak $(ARGS)

crds: ## Regenerate crds/ from the plugins, and deploy/crd.yaml
	@$(BUILD) host plugins PLUGINS="$(SHIPPED)" CAPWASM_BIN=
	@set -e; plugins=$$(mktemp -d); trap 'rm -r "$$plugins"' EXIT; \
	cp $(SHIPPED:%=$(TARGET)/plugins/%.wasm) "$$plugins"; \
	$(PROGRAM) crds --plugin-dir "$$plugins" --out-dir "$$plugins/crds"; $(PROGRAM) crds --own > "$$plugins/crd.yaml"; \
	rm -rf crds; mv "$$plugins/crds" crds; mv "$$plugins/crd.yaml" deploy/crd.yaml

docs: ## Regenerate docs/reference from the code, and check the links in every page
	@$(BUILD) compiled PLUGINS="$(SHIPPED)"
	@scripts/docs.sh

lint: lint-format lint-rust lint-go lint-scripts ## Check formatting and run the linters

prerequisites:
	@scripts/tools.sh check

tools: prerequisites
	@$(BUILD) rust cluster-api

stack: prerequisites
	@$(BUILD) cluster-api simulators host $(if $(CAPWASM_PLUGIN_DIR),,compiled) PLUGINS="$(PROVIDERS)"

debug:
	@$(BUILD) host CAPWASM_BIN=

debug-plugins:
	@$(BUILD) plugins PLUGINS="$(SHIPPED)"

fixtures: prerequisites
	@$(BUILD) cluster-api test-tools simulators compiled tests

lint-format:
	$(CARGO) fmt --all --check
	@unformatted=$$(scripts/with.sh go gofmt -l tests/simulators tests/controllers sdk/go examples/hetzner) && test -z "$$unformatted" || \
		{ echo "gofmt would change: $$unformatted"; exit 1; }

# With the plugins' target and profile, rustdoc shares their compiled macros, which would take it minutes.
lint-rust:
	$(CARGO) clippy --workspace --all-targets --locked -- --deny warnings
	RUSTDOCFLAGS='--deny warnings' $(CARGO) doc --locked --no-deps --package capwasm-sdk --package capwasm-descriptor \
		--target wasm32-unknown-unknown --profile plugin-test

lint-go:
	scripts/go.sh vet ./...
	for module in sdk/go sdk/go/testdata/exercise examples/hetzner; do \
		GOOS=wasip1 GOARCH=wasm scripts/with.sh go go -C $$module vet -trimpath ./... || exit; done

lint-scripts:
	scripts/lint-scripts.sh
