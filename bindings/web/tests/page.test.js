// The demo page in Chromium. Every visit also checks that no request leaves the page's origin.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { serve } from "../serve.js";
import { launch } from "./chromium.js";
import { assertScene, FAR_AWAY, ffmpeg, fromTheTop, ROOT, sceneFile, scratch } from "./scene.js";
import { Visit } from "./visit.js";

const DATA = process.env.FACESWARM_DATA;
const PARTICLE_COLOUR = "rgb(79, 227, 255)";
const OWN_BEST_COLOUR = "rgb(255, 122, 217)";
const GLOBAL_BEST_COLOUR = "rgb(255, 225, 77)";
const WARM_START_COLOUR = "rgb(255, 255, 255)";
const CLIP = { frames: 60, options: ["-pix_fmt", "yuv420p"] };
const photo = sceneFile("scene.jpg");

const site = await serve([join(ROOT, "target/web")]);
const browser = await launch([
  "--use-fake-device-for-media-stream",
  `--use-file-for-fake-video-capture=${sceneFile("camera.y4m", CLIP)}`,
  "--deny-permission-prompts",
]);
after(() => browser.close().then(site.close));

async function visitWithCamera(t) {
  const visit = await Visit.begin(t, browser, site.origin, { permissions: ["camera"] });
  await visit.shows("Camera");
  return visit;
}

async function visitRefusing(t, options) {
  const visit = await Visit.begin(t, browser, site.origin, options);
  await visit.hears("status", "Permission to use the camera was refused, so this is the demo.");
  return visit;
}

const unmirrored = (faces) => faces.map((face) => ({ ...face, cx: 639 - face.cx, roll: -face.roll }));

async function assertFollowsScene(visit, { isMirrored = false } = {}) {
  const first = await visit.faces();
  const later = await visit.movedFrom(first);
  for (const faces of [first, later]) assertScene(isMirrored ? unmirrored(faces) : faces, { isMoving: true });
  // The table trails the boxes while it plays, and a video that loops meanwhile numbers its faces afresh.
  await visit.press("Pause");
  for (const still of fromTheTop(await visit.faces()).slice(0, 2)) await visit.assertBoxed(still);
  return [first, later].map((faces) => fromTheTop(faces).map((face) => face.id));
}

test("the camera's faces are followed, boxed and listed as in a mirror, and timed", async (t) => {
  const visit = await visitWithCamera(t);
  const [firstIds, laterIds] = await assertFollowsScene(visit, { isMirrored: true });
  assert.deepEqual(laterIds, firstIds);
  const { page } = visit;
  assert.equal(
    await page.locator("video").evaluate((video) => getComputedStyle(video).transform),
    "matrix(-1, 0, 0, 1, 0, 0)",
  );
  assert.ok(Number(await page.textContent("#search-ms")) > 0);
  assert.equal(await page.textContent("#search-unit"), "ms a frame");
});

test("the camera is let go when something else is shown, and can be had back", async (t) => {
  const visit = await visitWithCamera(t);
  const track = await visit.page.locator("video").evaluateHandle((video) => video.srcObject.getTracks()[0]);
  await visit.press("Demo");
  await visit.shows("Demo");
  assert.equal(await track.evaluate((track) => track.readyState), "ended");
  await visit.press("Camera");
  await visit.shows("Camera");
  assertScene(unmirrored(await visit.faces()), { isMoving: true });
});

test("a camera that goes away gives way to the demo", async (t) => {
  const visit = await visitWithCamera(t);
  await visit.page.locator("#code").scrollIntoViewIfNeeded();
  await visit.page
    .locator("video")
    .evaluate((video) => video.srcObject.getTracks()[0].dispatchEvent(new Event("ended")));
  await visit.hears("status", "The camera was disconnected, so this is the demo.");
  await visit.shows("Demo");
});

test("with permission refused the demo plays, with particles, and can be paused", async (t) => {
  const visit = await visitRefusing(t);
  await visit.movedFrom(await visit.faces());
  await visit.press("Pause");
  const paused = await visit.faces();
  await visit.page.waitForTimeout(700);
  assert.deepEqual(await visit.faces(), paused);
  for (const face of paused) await visit.assertBoxed(face);
  // In a frame whose swarms have closed in, each particle hides its own best.
  for (const colour of [PARTICLE_COLOUR, GLOBAL_BEST_COLOUR, WARM_START_COLOUR])
    assert.ok((await visit.marks(colour)).length > 0, colour);
  await visit.page.getByLabel("Particles").uncheck();
  assert.deepEqual(await visit.marks(PARTICLE_COLOUR), []);
  await visit.press("Play");
  await visit.movedFrom(paused);
  await visit.page.keyboard.press("n");
  assert.match(await visit.page.textContent("#iteration"), /^Iteration 1 of/);
  await visit.press("Play");
  await visit.movedFrom(paused);
});

test("with no camera it says so and plays the demo", async (t) => {
  const bare = await launch(["--use-fake-device-for-media-stream=device-count=0"]);
  const visit = await Visit.begin(t, bare, site.origin, { permissions: ["camera"] }).finally(() =>
    t.after(() => bare.close()),
  );
  await visit.hears("status", "There is no camera, so this is the demo.");
  await visit.movedFrom(await visit.faces());
});

test("a dropped photo is searched, and its name stays text", async (t) => {
  const visit = await visitRefusing(t);
  await visit.drop(sceneFile("<b>ü&.jpg"), photo);
  await visit.shows("<b>ü&.jpg");
  await visit.hears("status", "It is the first of the 2 files");
  const faces = await visit.faces();
  assertScene(faces);
  for (const face of faces) await visit.assertBoxed(face);
  assert.equal(await visit.page.textContent("#search-unit"), "ms for the photo");
});

test("the stick points where the head does, and turns with it", async (t) => {
  const visit = await visitRefusing(t);
  await visit.drop(photo);
  await visit.shows("scene.jpg");
  await visit.faces();
  await visit.page.evaluate(async () => {
    const { Overlay } = await import("./overlay.js");
    const landmarks = Array(5).fill([320, 240]);
    const face = { id: 1, cx: 320, cy: 240, size: 400, roll: 90, yaw: 30, pitch: 20, landmarks };
    new Overlay(document.getElementById("overlay")).show({
      width: 640,
      height: 480,
      faces: [face],
    });
  });
  // For a head that lies on its side, its right is down the screen and its up is to the right.
  const inside = (await visit.marks("rgb(61, 220, 132)")).filter(
    ([x, y]) => Math.hypot(x - 320, y - 240) < 160,
  );
  const [tipX, tipY] = [0, 1].map((axis) => Math.max(...inside.map((point) => point[axis])));
  assert.ok(Math.hypot(tipX - (320 + 82), tipY - (240 + 113)) < 5, `${tipX}, ${tipY}`);
});

test("a followed head's box is dashed", async (t) => {
  const visit = await visitRefusing(t);
  await visit.drop(photo);
  await visit.shows("scene.jpg");
  await visit.faces();
  const shareOfSide = async (followed) => {
    await visit.page.evaluate(async (followed) => {
      const { Overlay } = await import("./overlay.js");
      const faces = [{ id: 1, cx: 320, cy: 240, size: 300, roll: 0, followed }];
      new Overlay(document.getElementById("overlay")).show({ width: 640, height: 480, faces });
    }, followed);
    const side = (await visit.marks("rgb(61, 220, 132)")).filter(([x]) => x < 175);
    // In pieces that are larger than the screen's pixels.
    return new Set(side.map(([, y]) => Math.floor(y / 2))).size / 150;
  };
  const [dashed, solid] = [await shareOfSide(true), await shareOfSide(false)];
  assert.ok(dashed > 0.3 && dashed < 0.8 && solid > 0.95, `${dashed}, ${solid}`);
});

test("a photo can be chosen with the keyboard", async (t) => {
  const visit = await visitRefusing(t);
  const chooser = visit.page.waitForEvent("filechooser");
  for (const name of ["Camera", "Demo", "Photo or video…"]) {
    await visit.page.keyboard.press("Tab");
    assert.equal(await visit.page.textContent(":focus"), name);
  }
  await visit.page.keyboard.press("Enter");
  await (await chooser).setFiles(photo);
  await visit.shows("scene.jpg");
  assertScene(await visit.faces());
});

test("a dropped video is followed", async (t) => {
  const visit = await visitRefusing(t);
  await visit.drop(sceneFile("clip.mp4", CLIP));
  await visit.shows("clip.mp4");
  await assertFollowsScene(visit);
});

test("faces of 36 pixels are found in a dropped video of 1920×1080", async (t) => {
  const visit = await visitRefusing(t);
  const options = [...CLIP.options, "-preset", "ultrafast"];
  await visit.drop(sceneFile("far.mp4", { ...CLIP, options, filter: FAR_AWAY }));
  await visit.shows("far.mp4");
  const { cx, size } = fromTheTop(await visit.faces())[2];
  assert.ok(cx > 1500 && Math.abs(size - 36) < 5, `${cx}, ${size}`);
});

test("a file that is neither is named, and the demo plays on", async (t) => {
  const visit = await visitRefusing(t);
  writeFileSync(join(scratch, "notes.jpg"), "Not a photo.");
  writeFileSync(join(scratch, "empty.mp4"), "");
  ffmpeg("-f", "lavfi", "-i", "sine=d=1", join(scratch, "sound.wav"));
  for (const name of ["notes.jpg", "sound.wav"]) {
    await visit.drop(join(scratch, name));
    await visit.hears(
      "alert",
      `${name} is not a photo or a video that this browser can read. Save a photo as JPEG`,
    );
  }
  await visit.drop(join(scratch, "empty.mp4"));
  await visit.hears("alert", "empty.mp4 is empty.");
  await visit.drop();
  await visit.hears("alert", "That is not a file.");
  await visit.shows("Demo");
  await visit.movedFrom(await visit.faces());
});

test("a camera that is allowed late does not replace a dropped photo", async (t) => {
  const prepare = () => {
    const ask = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    const allowed = new Promise((resolve) => (window.allow = resolve));
    navigator.mediaDevices.getUserMedia = async (wanted) =>
      (window.stream = await allowed.then(() => ask(wanted)));
  };
  const visit = await Visit.begin(t, browser, site.origin, { permissions: ["camera"], prepare });
  await visit.hears("status", "Waiting for the camera");
  await visit.drop(photo);
  await visit.shows("scene.jpg");
  await visit.page.evaluate(() => allow());
  await visit.page.waitForFunction(() => window.stream?.active === false);
  await visit.shows("scene.jpg");
});

test("it fits a phone, holds still when asked to, and passes axe's accessibility rules", async (t) => {
  const visit = await visitRefusing(t, { viewport: { width: 320, height: 640 }, reducedMotion: "reduce" });
  const { page } = visit;
  await page.getByRole("button", { name: "Play" }).waitFor();
  await visit.drop(sceneFile(`${"long".repeat(40)}.jpg`));
  await visit.hears("status", "longlong");
  await visit.drop();
  await visit.faces();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(() => window.axe.run({ preload: false }));
  assert.deepEqual(
    violations.map(({ id, nodes }) => [id, nodes[0].html]),
    [],
  );
  assert.ok(passes.some(({ id }) => id === "color-contrast"));
});

for (const [width, height] of [
  [1366, 657],
  [360, 560],
]) {
  test(`a problem comes into view in a window of ${width}×${height}, even from the foot of the page`, async (t) => {
    const visit = await visitRefusing(t, { viewport: { width, height } });
    await visit.page.locator("#code").scrollIntoViewIfNeeded();
    await visit.drop();
    await visit.hears("alert", "That is not a file.");
    await visit.press("Camera");
    await visit.hears("alert", "refused. Allow it in this site's settings");
    await visit.page.context().grantPermissions(["camera"]);
    await visit.press("Camera");
    await visit.shows("Camera");
  });
}

test("an animated GIF is followed as it plays, and holds its first frame where its frames cannot be had", async (t) => {
  const gif = sceneFile("moving.gif", { frames: 60 });
  const visit = await visitRefusing(t);
  await visit.drop(gif);
  await visit.shows("moving.gif");
  await assertFollowsScene(visit);
  await visit.page.evaluate(() => delete window.ImageDecoder);
  await visit.drop(gif);
  await visit.page.getByText("ms for the photo").waitFor();
  const shot = () => visit.page.locator("#stage").screenshot();
  const before = await shot();
  await visit.page.waitForTimeout(400);
  assert.ok(before.equals(await shot()));
});

test("a video of one frame is searched", async (t) => {
  const visit = await visitRefusing(t);
  await visit.drop(sceneFile("one.mp4", { ...CLIP, frames: 1 }));
  await visit.shows("one.mp4");
  assertScene(await visit.faces());
});

test("a slow load says that it is loading, and a page opened as a file that it needs a server", async (t) => {
  const page = await browser.newPage();
  t.after(() => page.close());
  await page.route("**/core_bg.wasm", () => {});
  await page.goto(site.origin);
  assert.equal(await page.textContent("#status"), "Loading the detector…");
  assert.ok(!(await page.locator("body").innerText()).includes("JavaScript"));
  await page.goto(pathToFileURL(join(ROOT, "target/web/index.html")).href);
  assert.match(await page.textContent("#status"), /needs a web server/);
});

for (const model of ["default", "paper"]) {
  test(`N steps through the iterations of the ${model} model's swarm on a photo`, async (t) => {
    const visit = await visitRefusing(t);
    await visit.drop(photo);
    await visit.shows("scene.jpg");
    await visit.page.getByLabel("Model").selectOption(model);
    await visit.faces(model === "paper" ? 1 : 3);
    const views = [];
    for (const number of [1, 2]) {
      await visit.page.keyboard.press("n");
      assert.match(await visit.page.textContent("#iteration"), new RegExp(`^Iteration ${number} of \\d+$`));
      views.push(await visit.marks(PARTICLE_COLOUR));
    }
    assert.ok(views[0].length > 0);
    assert.notDeepEqual(views[0], views[1]);
    assert.ok((await visit.marks(OWN_BEST_COLOUR)).length > 0);
  });
}

test("the race finds the same faces both ways, and fits a phone", async (t) => {
  const visit = await visitRefusing(t, { viewport: { width: 320, height: 640 } });
  const { page } = visit;
  await visit.drop(photo);
  await visit.shows("scene.jpg");
  await visit.faces();
  await visit.press("Race them on this picture");
  await page.getByText("It found 3 of the scan's 3 faces.").waitFor({ timeout: 120_000 });
  const places = async (lane) => Number((await page.textContent(`#${lane}-places`)).replaceAll(",", ""));
  const [swarm, scan] = [await places("swarm"), await places("scan")];
  assert.ok(swarm > 0 && scan > 50 * swarm, `${swarm}, ${scan}`);
  assert.match(await page.textContent("#scan-time"), /^[\d.]+ m?s$/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});

test("a browser without SIMD is told so", async (t) => {
  const visit = await Visit.begin(t, browser, site.origin, {
    prepare: () => (WebAssembly.validate = () => false),
  });
  await visit.hears("alert", "faceswarm needs WebAssembly with SIMD");
});

test("the page's policy stops even a script from reaching another origin", async (t) => {
  const other = await serve([scratch]);
  t.after(other.close);
  const { page } = await visitRefusing(t, { expectsRefusals: true });
  await page.evaluate((url) => {
    window.stopped = [];
    document.addEventListener("securitypolicyviolation", (event) => stopped.push(event.effectiveDirective));
    fetch(url, { mode: "no-cors" }).catch(() => {});
    new Image().src = url;
    new Audio().src = url;
  }, `${other.origin}/scene.jpg`);
  await page.waitForFunction(() => stopped.length === 3);
  assert.deepEqual((await page.evaluate(() => stopped)).sort(), ["connect-src", "img-src", "media-src"]);
});

test("real photos are searched as they are shown", { skip: !DATA && "needs FACESWARM_DATA" }, async (t) => {
  const visit = await visitRefusing(t);
  for (const name of ["portrait-exif-1.jpg", "portrait-exif-6.jpg", "portrait-exif-7.jpg", "portrait.webp"]) {
    await visit.drop(join(DATA, "formats", name));
    await visit.shows(name);
    const [{ cx, cy, roll }] = await visit.faces(1);
    assert.ok(Math.abs(roll) < 10 && Math.abs(cx - 128) < 20 && cy < 150, `${name}: ${cx}, ${cy}, ${roll}`);
  }
  await visit.drop(join(DATA, "formats/group-of-29.jpg"));
  await visit.faces(29);
});
