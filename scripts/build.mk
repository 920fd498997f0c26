# The quick build that the demo, `make up` and the tests share. The Makefile runs this with --jobs, so that downloads, Go
# and cargo go side by side. The host is the longest chain; the rest is `nice`, and fills the time that it leaves.
#
# PLUGINS names the plugins to build. By default, that is every plugin and test guest.

STEP := scripts/step.sh
TARGET := $(or $(CARGO_TARGET_DIR),target)
ARTIFACTS := scripts/with.sh rust $(TARGET)/debug/capwasm-artifacts
# Only --workspace gives every program and test the same features, and so the same compiled dependencies.
CARGO := scripts/with.sh rust cargo
WORKSPACE := --workspace --locked

SIMULATORS := $(filter $(or $(PLUGINS),%),$(notdir $(wildcard tests/simulators/cmd/*)))

.PHONY: rust go kube cluster-api test-tools artifacts host testbed bench unit-tests tests simulators plugins compiled

rust go kube:
	@$(STEP) "Installing the $@ tools" scripts/tools.sh $@

cluster-api: go kube
	@$(STEP) "Building etcd and Cluster API" nice scripts/tools.sh cluster-api
	@$(STEP) "Building baremetal-operator and the address managers" nice scripts/tools.sh controllers

test-tools:
	@$(STEP) "Installing cosign and oras" scripts/tools.sh shipping
	@$(STEP) "Installing helm" scripts/tools.sh helm
	@$(STEP) "Installing the Python tools" scripts/tools.sh python

artifacts: rust
	@$(STEP) "Building the plugins' packager" $(CARGO) build $(WORKSPACE) --bin capwasm-artifacts

host: artifacts
	@$(STEP) "Building the host and the testbed" $(CARGO) build $(WORKSPACE) --bin capwasm-testbed $(if $(CAPWASM_BIN),,--bin capwasm)

testbed bench: rust
	@$(STEP) "Building the $@" $(CARGO) build $(WORKSPACE) --bin capwasm-$@

unit-tests: host
	@$(STEP) "Building the unit tests" $(CARGO) test $(WORKSPACE) --no-run --lib --bins

tests: host
	@$(STEP) "Building the tests" $(CARGO) test $(WORKSPACE) --no-run

# Two Go builds at once would each compile the standard library.
simulators: go artifacts $(filter cluster-api,$(MAKECMDGOALS))
	@$(STEP) "Building the simulators" nice $(ARTIFACTS) simulators $(SIMULATORS)

plugins: artifacts
	@$(STEP) "Building the plugins" nice $(ARTIFACTS) plugins $(PLUGINS)

# Otherwise, hosts that start together would each compile the same plugin, and one host compiles one at a time.
compiled: host plugins
	@$(STEP) "Compiling the plugins to native code" env CAPWASM_BUILT=1 $(ARTIFACTS) compile $(PLUGINS)
