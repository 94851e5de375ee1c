# docs/development.md says what each target is for.
.PHONY: run build build-tools test test-tools ffmpeg-8 test-ffmpeg-8 test-camera test-memory lint lint-rust lint-circles lint-python fuzz check-install bench-pipeline bench-peers bench-redact bench-editor bench-door bench-names demo-gif ablation fit-tracks bench-tracks
.DELETE_ON_ERROR:

ARGS ?=
FACESWARM = target/release/faceswarm
VENV = target/venv
PYTHON_FILES = $(shell git ls-files '*.py')
PYTHON_STUBS = $(shell git ls-files '*.pyi')

ifeq ($(ARGS),)
# A camera in a window needs only a part of the program, which builds far sooner.
run: build-tools
	cargo run --profile quick --locked --no-default-features --features camera,window
else
run: build
	$(FACESWARM) $(ARGS)
endif

build-tools:
	@.ci/need gcc libclang-dev ffmpeg libheif1 libx11-6 libxcursor1

build: build-tools
	cargo build --release --locked

# Tests that need real data are marked as ignored, and run only when it is at hand.
test: test-tools
	cargo test --locked --workspace --no-fail-fast $(if $(FACESWARM_DATA),-- --include-ignored --skip virtual_machine::)

test-tools: $(if $(FACESWARM_DATA),target/turned target/edited)
	@.ci/need gcc libclang-dev ffmpeg libx11-6 libxcursor1 xvfb xdotool chromium jq python3 \
		libavif-bin libheif1 libheif-examples libimage-exiftool-perl libjpeg-turbo-progs libtiff-tools \
		mosquitto mosquitto-clients

# The video tests again. Only they get the other PATH, which would have Cargo build some crates anew.
# conda-forge's build lacks the zscale filter, with which one test makes its input.
FFMPEG_8 = $(CURDIR)/target/ffmpeg-8
VIDEO_TESTS = video:: containers:: sound:: follow:: outputs:: failures:: streams:: survival::
test-ffmpeg-8: test-tools ffmpeg-8
	cargo test --locked --workspace --no-fail-fast --test app --test redact \
		--config 'target."cfg(all())".runner = ["env", "PATH=$(FFMPEG_8)/bin:$(PATH)"]' \
		-- $(VIDEO_TESTS) --skip ::memory_ --skip ten_bit_hdr_is_tone_mapped

ffmpeg-8: | $(FFMPEG_8)/bin/ffmpeg

$(FFMPEG_8)/bin/ffmpeg:
	@command -v micromamba >/dev/null || { echo "Install micromamba, to fetch ffmpeg 8 with." >&2; exit 1; }
	micromamba create --quiet --yes --prefix "$(FFMPEG_8)" --channel conda-forge 'ffmpeg=8'

# Real V4L2 drivers in a virtual machine. Debian on x86-64 only.
test-camera:
	cargo test --locked --workspace --test app -- --ignored virtual_machine::

# The kernels under Valgrind, whose CPU has AVX2 but not AVX-512. Naming every package keeps the features, and so the build, of `make test`.
test-memory:
	@.ci/need valgrind
	cargo test --locked --workspace --tests \
		--config 'target."cfg(all())".runner = "valgrind --quiet --error-exitcode=1"' kernels::

lint: lint-circles lint-rust lint-python lint-web lint-platforms

lint-circles:
	@.ci/need python3
	python3 tests/tools/circles.py src $(wildcard crates/*/src bindings/*/src)

lint-rust:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --all-targets --no-default-features -- -D warnings
	cargo clippy --locked --all-targets --no-default-features --features cli -- -D warnings

lint-python: $(VENV)/ready
	$(VENV)/bin/ruff check $(PYTHON_FILES) $(PYTHON_STUBS)
	$(VENV)/bin/ruff format --check $(PYTHON_FILES) $(PYTHON_STUBS)
	$(VENV)/bin/mypy --config-file .ci/mypy.ini $(PYTHON_FILES)

$(VENV)/ready: .ci/requirements.txt
	@.ci/need python3 python3-venv
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --requirement $<
	touch $@

# BioID at every roll, laid over rooms.
target/turned: tests/tools/turn.py | $(VENV)/ready
	@test -d "$(FACESWARM_DATA)" || { echo "Set FACESWARM_DATA to the folder of test data." >&2; exit 1; }
	rm -rf $@ $@.part
	$(VENV)/bin/python $< "$(FACESWARM_DATA)/test/bioid" "$(FACESWARM_DATA)/test/empty" $@.part
	mv $@.part $@

# Crowds as a video, with pans and cuts.
target/edited: tests/tools/pan.py | $(VENV)/ready
	@test -d "$(FACESWARM_DATA)" || { echo "Set FACESWARM_DATA to the folder of test data." >&2; exit 1; }
	@.ci/need ffmpeg
	rm -rf $@ $@.part
	$(VENV)/bin/python $< "$(FACESWARM_DATA)/test/crowds" $@.part
	mv $@.part $@

# Clips in which heads cross, hide and turn away: target/heads/fit and target/heads/test.
target/heads/%: tests/tools/heads.py | $(VENV)/ready
	@test -d "$(FACESWARM_DATA)" || { echo "Set FACESWARM_DATA to the folder of test data." >&2; exit 1; }
	@.ci/need ffmpeg
	rm -rf $@ $@.part
	$(VENV)/bin/python $< "$(FACESWARM_DATA)" $* $@.part
	mv $@.part $@

fit-tracks: target/heads/fit
	$(VENV)/bin/python benches/tracks/fit.py $<

bench-tracks: target/heads/test target/tracks-venv/installed
	target/tracks-venv/bin/python benches/tracks/beside_bytetrack.py $<

target/tracks-venv/installed: benches/tracks/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@

bench-redact: build target/edited
	benches/redact/run --data "$(FACESWARM_DATA)" $(ARGS)

bench-editor: build
	@.ci/need chromium python3 python3-venv
	python3 -m venv target/editor-venv && target/editor-venv/bin/pip install --quiet 'playwright==1.*'
	target/editor-venv/bin/python benches/redact/editor.py $(FACESWARM)

bench-door: build
	@.ci/need python3 mosquitto mosquitto-clients
	python3 benches/door/day.py $(FACESWARM) $(ARGS)

bench-names: build
	@test -d "$(FACESWARM_DATA)" || { echo "Set FACESWARM_DATA to the folder of test data." >&2; exit 1; }
	@.ci/need python3
	python3 benches/door/households.py $(FACESWARM) "$(FACESWARM_DATA)/test/families"

bench-peers: build target/turned
	@.ci/need python3 python3-venv libgl1 libglib2.0-0
	benches/peers/run --data "$(FACESWARM_DATA)" $(ARGS)

ablation: target/turned
	cargo bench --locked -p faceswarm-core --bench ablation

FUZZ_SECONDS ?= 300
FUZZ_HOST = $(shell rustc --print host-tuple)
FUZZ_FLAGS = -Cpasses=sancov-module $(addprefix -Cllvm-args=-sanitizer-coverage-,level=4 inline-8bit-counters pc-table trace-compares)
fuzz:
	@.ci/need g++
	RUSTFLAGS='$(FUZZ_FLAGS)' cargo build --manifest-path tests/fuzz/Cargo.toml --target $(FUZZ_HOST) --target-dir target/fuzz
	mkdir -p target/fuzz/corpus
	target/fuzz/$(FUZZ_HOST)/debug/parsers -max_total_time=$(FUZZ_SECONDS) -max_len=4096 \
		-artifact_prefix=target/fuzz/ target/fuzz/corpus tests/app/fixtures

check-install:
	tests/tools/check-install.sh

bench-pipeline: build
	@.ci/need xvfb python3 time
	python3 benches/pipeline/measure.py $(FACESWARM) $(ARGS)

# Thinned to stay under a megabyte. Scaling would wash out the particles.
demo-gif: build
	$(FACESWARM) run demo --headless --size 480x360 --frames 210 --particles --output target/demo.y4m --overwrite
	ffmpeg -v error -y -ss 2 -i target/demo.y4m -vf 'fps=6,split[a][b];[a]palettegen=128[p];[b][p]paletteuse=dither=none' docs/demo.gif
	rm target/demo.y4m
	test $$(wc -c < docs/demo.gif) -lt 1000000

include $(wildcard make/*.mk)
