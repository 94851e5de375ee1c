# docs/development.md says what each target is for.
.PHONY: arm-tools wasi-tools test-wasm-kernels test-arm test-arm-core test-arm-program native-program bench-arm lint-platforms lint-workflows

ARM = aarch64-unknown-linux-gnu
ARM_RUNNER = qemu-aarch64 -L /usr/aarch64-linux-gnu
# With these, `cargo run --target $(ARM)` works in any recipe, and QEMU_CPU picks the processor.
# They are not in .cargo/config.toml, which a build on ARM itself would read too.
ifneq ($(shell uname -m),aarch64)
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER = aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER = $(ARM_RUNNER)
endif

arm-tools:
	@.ci/need gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
	@rustup --quiet target add $(ARM)

wasi-tools:
	@.ci/need nodejs
	@rustup --quiet target add wasm32-wasip1

test-wasm-kernels: wasi-tools
	cargo test --locked -p faceswarm-core --lib --target wasm32-wasip1

# A Raspberry Pi 4's processor, which has no dot products, and one that has everything.
ARM_CPUS = cortex-a72 max
# The emulated program sees only a few frames, so most of what the dev profile optimises is not worth its build time.
OPTIMISED = $(shell sed -n 's/\.opt-level = .*//p' Cargo.toml)
ARM_FLAGS = --locked --target $(ARM) \
	$(foreach crate,$(filter-out faceswarm-core libm rand%,$(OPTIMISED)),--config profile.dev.package.$(crate).opt-level=0)
NATIVE_PROGRAM = target/debug/faceswarm

test-arm: test-arm-core test-arm-program

test-arm-core: arm-tools
	@for cpu in $(ARM_CPUS); do \
		echo "The core's tests on $$cpu:"; \
		QEMU_CPU=$$cpu cargo test --quiet $(ARM_FLAGS) -p faceswarm-core --lib || exit; \
	done

test-arm-program: arm-tools native-program
	@.ci/need jq
	cargo build $(ARM_FLAGS) --no-default-features --features cli
	@for cpu in $(ARM_CPUS); do \
		echo "The program on $$cpu:"; \
		tests/tools/same-demo.sh $(NATIVE_PROGRAM) $(ARM_RUNNER) -cpu $$cpu target/$(ARM)/debug/faceswarm || exit; \
	done

# As `make test` builds it, so that nothing is built twice.
native-program:
	@.ci/need gcc libclang-dev
	cargo test --locked --workspace --test app --no-run

bench-arm: arm-tools
	@test -d "$(FACESWARM_DATA)" || { echo "Set FACESWARM_DATA to the folder of test data." >&2; exit 1; }
	@.ci/need ffmpeg jq
	benches/arm/run "$(FACESWARM_DATA)/video/one-person.mp4" $(ARM_RUNNER) "$$(cargo bench --locked -p faceswarm-core \
		--bench tracking --target $(ARM) --no-run --message-format json-render-diagnostics | jq -r '.executable // empty')"

OTHER_SYSTEMS = aarch64-apple-darwin x86_64-pc-windows-msvc
NO_CC = $(CURDIR)/tests/tools/no-cc.sh
# `ARGS="--features gallery"` takes twice as long, and checks all of the program.
lint-platforms: wasi-tools
	@rustup --quiet target add $(OTHER_SYSTEMS)
	$(foreach target,$(subst -,_,$(OTHER_SYSTEMS)),CC_$(target)='$(NO_CC)' AR_$(target)='$(NO_CC)') SDKROOT=/ \
		cargo clippy --locked $(addprefix --target ,$(OTHER_SYSTEMS)) -p faceswarm -p faceswarm-core \
		-p faceswarm-ffmpeg -p faceswarm-files -p faceswarm-pictures -p faceswarm-sinks -p faceswarm-sources \
		--no-default-features --features camera,window $(ARGS) -- -D warnings
	cargo clippy --locked --target wasm32-wasip1 -p faceswarm-core -- -D warnings

ACTIONLINT = $(or $(shell command -v actionlint),target/actionlint/bin/actionlint)
lint-workflows: | $(ACTIONLINT)
	$(ACTIONLINT)

# Debian has no package of it.
target/actionlint/bin/actionlint:
	@command -v micromamba >/dev/null || { echo "Install actionlint, or micromamba to fetch it with." >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(CURDIR)/target/actionlint" --channel conda-forge actionlint
