CARGO_TARGET_DIR ?= target
export CARGO_TARGET_DIR

.PHONY: build native npm dev test test-rust test-hosts test-dev test-installs test-git-installs fuzz bench lint demo schemas viewer chromium bubblewrap

# Each step keeps every core busy by itself, and the quickest tests should fail first.
.NOTPARALLEL:

# The black-box tests to run. TESTS="setup cli" means tests/setup.test.mjs and tests/cli.test.mjs.
TESTS ?= *
TEST_FILES = $(TESTS:%=tests/%.test.mjs)

# Node's default leaves a core idle, and the tests often wait for a child.
TEST_JOBS ?= $(shell node -p 'os.availableParallelism() + 1')

# Leaves target/release/agentkit and npm/bin/agentkit.js ready to run.
build: native npm

native:
	cargo build --locked --release --package agentkit
	@mkdir -p target/release
	@[ $(CARGO_TARGET_DIR)/release/agentkit -ef target/release/agentkit ] || cp -f $(CARGO_TARGET_DIR)/release/agentkit target/release/

npm:
	cargo run --locked --package agentkit-builder --example npm

# The commands without WebAssembly, in seconds and with backtraces. Leaves target/debug/examples/dev.
dev:
	cargo build --locked --package agentkit-dev --example dev

test: test-rust test-hosts

test-rust:
	cargo test --locked --package agentkit-core --package agentkit-commands --features agentkit-core/schema

# The black-box tests, on the native host and under Node.
test-hosts: build node_modules chromium bubblewrap
	node --test --test-concurrency=$(TEST_JOBS) $(TEST_FILES)

# The black-box tests, on the development host.
test-dev: dev node_modules
	HOSTS=dev node --test --test-concurrency=$(TEST_JOBS) $(TEST_FILES)

test-installs: build node_modules bubblewrap
	node --test tests/installs/copied.test.mjs

# Builds the last commit twice more, from its Git URL.
test-git-installs: build node_modules bubblewrap
	node --test tests/installs/from-git.test.mjs

# Needs `cargo install cargo-fuzz`. Stable Rust has no sanitizer, and the core no unsafe code.
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard .fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 120
fuzz:
	for target in $(FUZZ_TARGETS); do \
		cargo fuzz run --fuzz-dir .fuzz --sanitizer none $(FUZZ_FLAGS) $$target -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit; \
	done

# PARTS="headline ledger" runs only those.
bench: build node_modules chromium bubblewrap
	node tests/bench/bench.mjs $(PARTS)

# The native host is linted apart, in the profile in which `make native` has built Cranelift for its build script.
lint: node_modules npm/dist
	cargo fmt --all --check
	cargo fmt --manifest-path .fuzz/Cargo.toml --check
	cargo clippy --locked --workspace --exclude agentkit --all-targets --features agentkit-core/schema -- -D warnings
	cargo clippy --locked --release --package agentkit -- -D warnings
	cargo clippy --manifest-path .fuzz/Cargo.toml --no-default-features -- -D warnings
	npx oxlint --deny-warnings
	npx tsc
	npx tsc --project npm/viewer

demo: build
	node examples/demo.mjs

schemas:
	UPDATE_SCHEMAS=1 cargo test --locked --package agentkit-core --features schema --test schemas --test typescript
	UPDATE_SCHEMAS=1 cargo test --locked --package agentkit-commands --lib reference

# The viewer's bundles. They are committed, so that cargo needs no Node.
viewer: node_modules
	node npm/viewer/bundle.mjs

# The viewer's tests drive the browser that CHROMIUM names, or else `chromium`.
chromium:
	@command -v "$${CHROMIUM:-chromium}" >/dev/null || { apt-get update && apt-get install --yes chromium; } \
		|| { echo "Install Chromium, or set CHROMIUM to it or to Chrome" >&2; exit 1; }

# On Linux, the Node host has no other sandbox.
bubblewrap:
	@[ "$$(uname)" != Linux ] || command -v bwrap >/dev/null || { apt-get update && apt-get install --yes bubblewrap; } \
		|| { echo "Install bubblewrap" >&2; exit 1; }

# TypeScript checks the hand-written JavaScript against the modules' declarations.
npm/dist:
	$(MAKE) npm

node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@
