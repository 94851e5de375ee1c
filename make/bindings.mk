# docs/development.md says what each target is for.
.PHONY: wheel test-python test-python-git bench-python c c-header test-c test-same-faces

PEERS_VENV ?= target/peers/venv
C_PREFIX = target/c
SHARED_LIBRARY = libfaceswarm.$(if $(filter Darwin,$(shell uname)),dylib,so)
PYTEST = PYTHONPATH=$(CURDIR)/target/python $(VENV)/bin/pytest -q -rs -p no:cacheprovider

wheel: $(VENV)/ready
	@.ci/need gcc
	rm -rf target/wheels
	$(VENV)/bin/maturin build --release --out target/wheels

# The wheel's files, where the tests and the benchmark find them.
target/python: wheel
	rm -rf $@
	$(VENV)/bin/pip install --quiet --no-deps --no-index --target $@ target/wheels/*.whl

test-python: target/python native-program
	$(PYTEST) tests/bindings/test_python.py tests/bindings/test_python_jobs.py tests/bindings/test_python_package.py

# pip builds the committed tree from nothing.
test-python-git: $(VENV)/ready
	@.ci/need gcc git
	$(PYTEST) tests/bindings/test_python_from_git.py

bench-python: target/python $(PEERS_VENV)/installed
	@.ci/need libgl1 libglib2.0-0
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTHONPATH=target/python:benches/peers:tests/tools \
		$(PEERS_VENV)/bin/python benches/python/tracking.py --data "$(FACESWARM_DATA)"

# The environment of `make bench-peers`.
$(PEERS_VENV)/installed: benches/peers/requirements.txt
	cmp -s $< $@ || { python3 -m venv $(@D) && $(@D)/bin/pip install --quiet --requirement $< && cp $< $@; }

c:
	@.ci/need gcc
	cargo build --release --locked -p faceswarm-c
	mkdir -p $(C_PREFIX)/include $(C_PREFIX)/lib
	cp LICENSE-* $(C_PREFIX)
	cp bindings/c/include/faceswarm.h $(C_PREFIX)/include
	cp target/release/libfaceswarm.a target/release/$(SHARED_LIBRARY) $(C_PREFIX)/lib

c-header:
	FACESWARM_WRITE_HEADER=1 cargo test --locked -p faceswarm-c header

test-c: c $(VENV)/ready
	@.ci/need g++ valgrind
	$(PYTEST) tests/bindings/test_c.py

test-same-faces: c target/python web-module arm-tools
	cargo build --release --locked -p faceswarm-print-faces
	cargo build --release --locked -p faceswarm-print-faces --target $(ARM)
	ARM_RUNNER='$(ARM_RUNNER)' $(PYTEST) tests/bindings/test_same_faces.py
