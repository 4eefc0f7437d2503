CARGO_TARGET_DIR ?= target
export CARGO_TARGET_DIR

.PHONY: build native npm dev test fuzz test-installs bench lint demo schemas viewer chromium

# Leaves target/release/agentkit and npm/bin/agentkit.js ready to run.
build: native npm

native:
	cargo build --locked --release --package agentkit
	@mkdir -p target/release
	@[ $(CARGO_TARGET_DIR)/release/agentkit -ef target/release/agentkit ] || cp -f $(CARGO_TARGET_DIR)/release/agentkit target/release/

npm:
	cargo run --locked --package agentkit-builder --example npm

# The commands without WebAssembly, in seconds and with backtraces. Try it with `HOSTS=dev node --test tests/`.
dev:
	cargo build --locked --package agentkit-dev --example dev

test: build node_modules chromium
	cargo test --locked --package agentkit-core --package agentkit-commands --features agentkit-core/schema
	node --test --test-concurrency=2 tests/*.test.mjs

# Needs `cargo install cargo-fuzz`. Stable Rust has no sanitizer, and the core no unsafe code.
FUZZ_TARGETS ?= $(basename $(notdir $(wildcard .fuzz/targets/*.rs)))
FUZZ_SECONDS ?= 120
fuzz:
	for target in $(FUZZ_TARGETS); do \
		cargo fuzz run --fuzz-dir .fuzz --sanitizer none $(FUZZ_FLAGS) $$target -- -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit; \
	done

# Builds the last commit twice more, from its Git URL.
test-installs: build node_modules
	node --test tests/installs/installs.test.mjs

# PARTS="headline ledger" runs only those.
bench: build node_modules chromium
	node tests/bench/bench.mjs $(PARTS)

lint: node_modules
	cargo fmt --all --check
	cargo clippy --locked --release --workspace --all-targets -- -D warnings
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

node_modules: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund
	@touch $@
