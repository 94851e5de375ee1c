// The packed package, installed outside the checkout.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { launch } from "./chromium.js";
import { assertScene, ROOT, sceneFrames, scratch } from "./scene.js";

const installed = join(scratch, "node_modules/faceswarm");

function run(program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: scratch, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

// The archive's name holds the package's version, which must be the workspace's.
const [, version] = readFileSync(join(ROOT, "Cargo.toml"), "utf8").match(/^version = "(.*)"/m);
cpSync(new URL("consumer", import.meta.url), scratch, { recursive: true });
writeFileSync(join(scratch, "package.json"), '{ "type": "module" }');
run("npm", "install", "--offline", "--no-audit", join(ROOT, `target/npm/faceswarm-${version}.tgz`));

test("it finds faces and embeds them", () => {
  writeFileSync(join(scratch, "scene.rgba"), sceneFrames(1)[0].data);
  const { faces, embedding } = JSON.parse(run(process.execPath, "main.js", "scene.rgba"));
  assertScene(faces);
  assert.ok(Math.abs(Math.hypot(...embedding) - 1) < 1e-5);
});

const [major, minor] = process.versions.node.split(".").map(Number);
const skip = major * 100 + minor < 2019 && "Vite 7 needs Node 20.19";
test("it loads its files under Vite's development server", { skip }, async (t) => {
  const script = `
    import { Detector } from "faceswarm";
    import { Recogniser } from "faceswarm/identity";
    Promise.all([Detector.create(), Recogniser.create()]).then(() => "loaded", String).then((words) => (document.title = words));`;
  writeFileSync(join(scratch, "index.html"), `<script type="module">${script}</script>`);
  const { createServer } = await import("vite");
  const server = await createServer({
    root: scratch,
    logLevel: "silent",
    server: { host: "127.0.0.1", watch: null },
  });
  const browser = await launch();
  t.after(() => browser.close().then(() => server.close()));
  const page = await browser.newPage();
  await page.goto((await server.listen()).resolvedUrls.local[0]);
  await page.waitForFunction(() => document.title);
  assert.equal(await page.title(), "loaded");
  assert.ok(readdirSync(join(scratch, "node_modules/.vite/deps")).includes("faceswarm.js"));
});

test("it carries the terms of its code and of its weights", () => {
  for (const name of ["LICENSE-APACHE", "LICENSE-MIT", "LICENSE-WEIGHTS"]) {
    assert.deepEqual(readFileSync(join(installed, name)), readFileSync(join(ROOT, name)));
  }
});

test("its types fit a page, a worker and Node", () => {
  const tsc = join(ROOT, "bindings/web/node_modules/.bin/tsc");
  const check = (...args) => run(tsc, "--noEmit", "--strict", "--module", "nodenext", "anywhere.ts", ...args);
  check("page.ts", "--lib", "es2022,dom");
  check("--lib", "es2022,webworker");
  check("--lib", "es2022");
});

test("it is under 1.5 MB gzipped, since identity's weights are not in it", (t) => {
  const files = readdirSync(installed).filter((name) => /\.(js|wasm)$/.test(name));
  const read = (name) => readFileSync(join(installed, name));
  const bytes = files.reduce((sum, name) => sum + gzipSync(read(name)).length, 0);
  t.diagnostic(`${bytes} bytes gzipped`);
  assert.ok(bytes < 1_500_000, `${bytes} bytes`);
  assert.ok(!read("core_bg.wasm").includes(read("identity.safetensors").subarray(600_000, 600_064)));
});

test("a failed load says why, and can be tried again", () => {
  const script = `
    import { Detector, load } from "faceswarm";
    await load(new Uint8Array(9)).catch((error) => console.log(error.message));
    console.log((await Detector.create()).evaluations);`;
  assert.match(
    run(process.execPath, "--input-type=module", "-e", script),
    /^cannot start .*core_bg.wasm.*\n0\n$/,
  );
});
