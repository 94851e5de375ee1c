// What the module makes of tracks, in Node: persons, visits, a crop and covers.

import assert from "node:assert/strict";
import { test } from "node:test";
import { People, Recogniser } from "../../../target/npm/faceswarm/identity.js";
import { Covers, Framer, hide, Tracker, Visits } from "../../../target/npm/faceswarm/index.js";
import { assertScene, FPS, fromTheTop, POSES, sceneFrames } from "./scene.js";

const video = sceneFrames(12);
const [picture] = video;
const LEFT = { id: 1, cx: 150, cy: 200, size: 80, roll: 0, score: 1 };
const RIGHT = { id: 2, cx: 500, cy: 200, size: 50, roll: 0, score: 1 };
const copyOf = (frame) => ({ ...frame, data: Uint8ClampedArray.from(frame.data) });
const pixelAt = ({ data, width }, x, y) => [...data.subarray(4 * (y * width + x), 4 * (y * width + x + 1))];

// It comes first, while nothing has been created.
test("hide says what to do when the module is not loaded", () => {
  assert.throws(() => hide(copyOf(picture), []), /write "await load\(\)"/);
});

test("people are known after a cut, and found from a photo", async () => {
  const [tracker, people] = [await Tracker.create(), await People.create()];
  // A change of size begins a shot, with new tracks.
  const [first, second] = [video, sceneFrames(12, "rgba", [638, 480])].map((frames, shot) => {
    const identified = frames.map((frame, number) => {
      const time = shot + number / FPS;
      const tracked = tracker.track(frame, time);
      const faces = people.identify(frame, time, tracked);
      assert.deepEqual(
        faces.map(({ person, ...rest }) => rest),
        tracked,
      );
      return faces;
    });
    assert.ok(identified[0].every((face) => !("person" in face)));
    return fromTheTop(identified.at(-1));
  });
  const persons = (faces) => faces.map((face) => face.person);
  assert.deepEqual([persons(first).sort(), persons(second), people.count], [[1, 2, 3], persons(first), 3]);

  const photo = (await Recogniser.create()).embed(video.at(-1), first[2]);
  const stranger = photo.map((value) => -value);
  assert.ok(second[2].id > 3);
  assert.deepEqual(
    [people.find(photo), people.find(stranger), people.find(stranger, 99)],
    [second[2].id, null, 99],
  );
});

test("a visit spans a short absence and a gap, but not a long absence", async () => {
  const visits = await Visits.create({ leaveAfter: 1 });
  assert.deepEqual(visits.update([LEFT], 0), [{ type: "occupied" }, { type: "arrive", id: 1 }]);
  assert.deepEqual([...visits.update([], 0.5), ...visits.update([{ ...LEFT, id: 7 }], 0.75)], []);
  visits.noteGap();
  assert.deepEqual(visits.update([], 100), []);
  assert.deepEqual(visits.update([], 101.5), [{ type: "leave", id: 1, seconds: 0.75 }, { type: "vacant" }]);
});

test("an arrival waits for its person, and everyone leaves at the end", async () => {
  const visits = await Visits.create({ expectsPersons: true });
  assert.deepEqual(visits.update([LEFT], 0), []);
  assert.deepEqual(visits.update([{ ...LEFT, person: 5 }], 0.5)[1], { type: "arrive", id: 1, person: 5 });
  assert.deepEqual(visits.finish()[0], { type: "leave", id: 1, person: 5, seconds: 0.5 });
});

test("a framer shows whom it is told", async () => {
  for (const [who, ...expected] of [
    [undefined, 1, true, false],
    ["all", 1, true, true],
    ["chosen", 2, false, true],
    [{ x: 490, y: 210, time: 0 }, 2, false, true],
  ]) {
    const framer = await Framer.create({ who });
    assert.equal(framer.shown, null);
    framer.choose(2);
    const { left, width } = framer.aim([LEFT, RIGHT], 640, 480, 0);
    assert.deepEqual([framer.shown, left < LEFT.cx, left + width > RIGHT.cx], expected);
  }
});

test("a crop glides at its speed, stands still in a gap, and jumps at a cut", async () => {
  const moved = async ({ speed, hasGap, isNewShot }) => {
    const framer = await Framer.create({ aspect: 1, maxZoom: 1.5, speed });
    const { left, width, height } = framer.aim([{ ...RIGHT, cx: 200 }], 640, 480, 0);
    assert.deepEqual([width, height].map(Math.round), [320, 320]);
    if (hasGap) framer.noteGap();
    return framer.aim([{ ...RIGHT, cx: 400 }], 640, 480, 0.1, isNewShot).left - left;
  };
  const [gap, usual, fast, cut] = await Promise.all(
    [{ hasGap: true }, {}, { speed: 3 }, { isNewShot: true }].map(moved),
  );
  assert.ok(Math.abs(gap) < 1e-6 && 1e-3 < usual && usual < fast && fast < cut, `${[gap, usual, fast, cut]}`);
});

test("covers hide every face from the first frame on, and nothing far from them", async () => {
  const covers = await Covers.create();
  video.slice(0, 3).forEach((original, number) => {
    const frame = copyOf(original);
    const places = covers.find(frame, number / FPS);
    assert.ok(covers.isNewShot === (number === 0) && places.every((place) => place.id > 0));
    hide(frame, places, "solid");
    for (const { cx, cy } of POSES) assert.deepEqual(pixelAt(frame, cx, cy), [0, 0, 0, 255]);
    assert.deepEqual(pixelAt(frame, 630, 470), pixelAt(original, 630, 470));
  });
  assert.ok(covers.particles().length > 0 && covers.evaluations > 0);
  assertScene(covers.findInPicture(picture).filter((face) => face.score > 0.6));
});

test("the styles differ, and padding is left alone", () => {
  const [blur, mosaic] = [undefined, "mosaic"].map((style) => {
    const frame = copyOf(picture);
    hide(frame, [POSES[2]], style);
    return new Set(Array.from({ length: 80 }, (_, x) => String(pixelAt(frame, 260 + x, 350)))).size;
  });
  assert.ok(blur > 4 && mosaic > 1 && mosaic <= 4, `${blur}, ${mosaic}`);
  const grey = { data: new Uint8Array(8).fill(7), width: 2, height: 2, stride: 3, format: "gray" };
  hide(grey, [{ cx: 0, cy: 0, size: 99, roll: 0 }], "solid");
  assert.deepEqual([...grey.data], [0, 0, 7, 0, 0, 7, 7, 7]);
});

test("bad arguments are refused with a reason, and odd ones never trap", async () => {
  const [people, visits, framer, covers] = await Promise.all(
    [People, Visits, Framer, Covers].map((Class) => Class.create()),
  );
  const wrong = [
    [() => Visits.create({ leave_after: 1 }), TypeError, /no setting "leave_after"/],
    [() => Visits.create({ leaveAfter: -1 }), RangeError, /^leaveAfter is -1/],
    [() => Visits.create({ expectsPersons: 1 }), TypeError, /expectsPersons must be true or false/],
    [() => Framer.create({ who: "me" }), TypeError, /who must be "main", /],
    [() => Framer.create({ who: { x: 1, y: 1 } }), TypeError, /who.time must be a number/],
    [() => Framer.create({ maxZoom: 99 }), RangeError, /^maxZoom is 99/],
    [() => Covers.create({ effort: 0 }), RangeError, /^effort is 0/],
    [() => People.create(new Uint8Array(9)), RangeError, /not a usable/],
    [() => people.identify(null, 0, []), TypeError, /picture must be/],
    [() => people.identify(picture, NaN, []), RangeError, /time is NaN/],
    [() => people.find(null), TypeError, /photo must be a Float32Array/],
    [() => people.find(new Float32Array(128)), RangeError, /not all zero/],
    [() => visits.update(LEFT, 0), TypeError, /faces must be an array/],
    [() => visits.update([LEFT, null], 0), TypeError, /faces\[1\] must be a face/],
    [() => visits.update([POSES[0]], 0), TypeError, /faces\[0\] has no id/],
    [() => visits.update([{ ...LEFT, id: 1.5 }], 0), RangeError, /faces\[0\].id is 1.5/],
    [() => visits.update([{ ...LEFT, landmarks: [[1, 2]] }], 0), TypeError, /five \[x, y\]/],
    [() => visits.update([]), TypeError, /time must be a number/],
    [() => framer.aim([], 0, 9, 0), RangeError, /width is 0/],
    [() => framer.choose(-1), RangeError, /track is -1/],
    [() => covers.find(picture), TypeError, /time must be a number/],
    [() => hide("photo.jpg", []), TypeError, /which can be written to/],
    [() => hide(picture, [{ ...LEFT, size: NaN }]), RangeError, /faces\[0\].size is NaN/],
    [() => hide(picture, [], "smudge"), TypeError, /style must be one of blur, /],
    [() => hide(sceneFrames(1, "i420")[0], []), TypeError, /cannot be hidden in i420/],
  ];
  for (const [call, { name }, message] of wrong) await assert.rejects(async () => call(), { name, message });

  for (const odd of [1e300, -1e30, 1e30, 0]) {
    const faces = [
      { ...LEFT, cx: odd },
      { ...RIGHT, size: odd },
    ];
    assert.equal(people.identify(picture, odd, faces).length, 2);
    visits.update(faces, odd);
    if (odd === 1e30) hide(copyOf(picture), faces);
    else assert.throws(() => hide(copyOf(picture), faces), /finite/);
    const { left, width } = framer.aim(faces, 640, 480, odd);
    assert.ok(left >= 0 && left + width < 640.001, `${odd}: ${left}, ${width}`);
  }
});
