# docs/platforms.md says what each target is for.
.PHONY: arm-tools wasi-tools test-wasm-kernels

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
