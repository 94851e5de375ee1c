# docs/development.md says what each target is for.
.PHONY: web web-module web-core web-target run-web test-web lint-web bench-web

WEB = bindings/web
WEB_TOOLS = $(WEB)/node_modules/.bin
WEB_PACKAGE = target/npm/faceswarm
WEB_TARGET = wasm32-unknown-unknown
WEB_GLUE = --manifest-path $(WEB)/glue/Cargo.toml
# A profile of its own, so that the program's release build is left as it is.
WEB_PROFILE = --profile wasm --config $(WEB)/profile.toml
PORT ?= 8080

%/node_modules/.package-lock.json: %/package-lock.json
	@.ci/need nodejs npm
	cd $* && npm ci --silent

web-target:
	@.ci/need gcc
	@test -d "$$(rustc --print target-libdir --target $(WEB_TARGET))" || rustup target add $(WEB_TARGET)

web-core: web-target
	cargo build --locked -p faceswarm-web --target $(WEB_TARGET) $(WEB_PROFILE)
	rm -rf target/npm
	cargo run --locked $(WEB_GLUE) --target-dir target/web-glue -- target/$(WEB_TARGET)/wasm/faceswarm_web.wasm $(WEB_PACKAGE)

# The package as a folder, and as target/npm/faceswarm-VERSION.tgz.
web-module: web-core $(WEB)/node_modules/.package-lock.json
	cp $(WEB)/module/package.json $(WEB)/module/README.md models/identity.safetensors LICENSE-* $(WEB_PACKAGE)
	$(WEB_TOOLS)/tsc --project $(WEB)/module
	rm $(WEB_PACKAGE)/core*.d.ts
	cd target/npm && npm pack --silent ./faceswarm

web: web-module
	rm -rf target/web
	$(WEB_TOOLS)/tsc --project $(WEB)/page
	cp $(addprefix $(WEB)/page/,index.html style.css icon.svg served.js) models/demo-faces.png target/web
	cp -R $(WEB_PACKAGE) target/web

run-web: web
	node $(WEB)/serve.js target/web $(PORT)

test-web: web
	@.ci/need chromium ffmpeg
	node --test --test-concurrency=1 --test-reporter=spec $(WEB)/tests/*.test.js

lint-web: web-target $(WEB)/node_modules/.package-lock.json
	$(WEB_TOOLS)/prettier --check --log-level warn $(WEB) benches/web
	cargo fmt $(WEB_GLUE) --check
	cargo clippy --locked $(WEB_GLUE) --target-dir target/web-glue -- -D warnings
	cargo clippy --locked -p faceswarm-web --target $(WEB_TARGET) $(WEB_PROFILE) -- -D warnings

bench-web: web-module benches/web/node_modules/.package-lock.json
	@test -d "$(FACESWARM_DATA)" || { echo "Set FACESWARM_DATA to the folder of test data." >&2; exit 1; }
	@.ci/need chromium ffmpeg python3
	cargo bench --locked -p faceswarm-core --bench tracking --no-run
	FACESWARM_DATA="$(FACESWARM_DATA)" node benches/web/main.js
