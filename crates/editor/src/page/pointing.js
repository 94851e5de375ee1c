// The outlines over the picture, choosing one, and drawing a box, by pointer or by keys.

import { scale, pictureSize, toPicture, viewCentre, zoom } from "./player.js";
import { $, act, onChange, render, state } from "./state.js";

const LEAST_DRAG = 5; // Screen pixels.
const KEY_STEP = 8;

export const chosenCover = () => state.things.covers.find(({ track }) => track === state.chosen?.track);
export const chosenBox = () => state.things.boxes.find(({ id }) => id === state.chosen?.box);
export const doubtHere = () => (state.doubt?.input === state.input.input && state.doubt.frame === state.frame ? state.doubt : undefined);
const around = ([cx, cy], half) => [cx - half, cy - half, cx + half, cy + half];

function shape(name, classes, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

const rectangle = (classes, [x, y, right, bottom]) => shape("rect", classes, { x, y, width: right - x, height: bottom - y });

onChange(() => {
  const { things, draft } = state;
  const circle = (cover) => {
    const [cx, cy, r] = cover.circle;
    return shape("circle", [cover.mark, !cover.is_sure && "faint", cover === chosenCover() && "chosen"], { cx, cy, r });
  };
  const doubt = doubtHere()?.place;
  $("marks").setAttribute("viewBox", `-0.5 -0.5 ${pictureSize().join(" ")}`);
  $("marks").replaceChildren(
    ...things.covers.map(circle),
    ...things.boxes.map((box) => rectangle(["box", box === chosenBox() && "chosen"], box.bounds)),
    ...(doubt ? [rectangle(["doubt"], around(doubt, doubt[2]))] : []),
    ...(draft ? [rectangle(["draft"], draft.bounds)] : []),
  );
});

const boxAt = ([x, y]) => state.things.boxes.findLast(({ bounds: [left, top, right, bottom] }) => x >= left && x <= right && y >= top && y <= bottom);

// The smallest comes first, and a further click goes to the next that lies there.
function chooseAt([x, y]) {
  const covers = state.things.covers.filter(({ circle: [cx, cy, radius] }) => Math.hypot(x - cx, y - cy) <= radius);
  const box = boxAt([x, y]);
  chooseNext([...(box ? [box] : []), ...covers.sort((one, other) => one.circle[2] - other.circle[2])], 1);
}

function chooseNext(things, by) {
  const at = things.indexOf(chosenCover() ?? chosenBox());
  const next = things.at(at < 0 ? Math.min(by, 0) : (at + by) % things.length);
  state.chosen = next && (next.bounds ? { box: next.id } : { track: next.track });
  return next;
}

export function cycle(by) {
  const next = chooseNext([...state.things.boxes, ...state.things.covers.toSorted((one, other) => one.circle[0] - other.circle[0])], by);
  if (next && $("stage").scrollWidth + $("stage").scrollHeight > $("stage").clientWidth + $("stage").clientHeight) zoom(scale(), next.circle ?? next.bounds);
}

export function beginDraft(box) {
  const doubt = doubtHere()?.place;
  const bounds = box?.bounds ?? (doubt ? around(doubt, 0.75 * doubt[2]) : around(viewCentre(), 40 / scale()));
  state.draft = { id: box?.id, bounds: [...bounds] };
}

export function nudgeDraft([across, down], isSizing) {
  const by = KEY_STEP / scale();
  const moves = isSizing ? [-across / 2, down / 2, across / 2, -down / 2] : [across, down, across, down];
  const bounds = state.draft.bounds.map((edge, side) => edge + by * moves[side]);
  if (bounds[2] > bounds[0] && bounds[3] > bounds[1]) state.draft.bounds = bounds;
}

// A drag on the chosen box moves it, and any other draws a new one. `putDown` is called at its end.
export function listenToPointer(pause, putDown) {
  $("marks").onpointerdown = (down) => {
    if (down.button) return;
    if (state.isPlaying) return act(pause);
    const start = toPicture(down);
    const moved = boxAt(start) === chosenBox() ? chosenBox() : undefined;
    let draft;
    $("marks").setPointerCapture(down.pointerId);
    $("stage").focus();
    $("marks").onpointermove = (event) => {
      if (!draft && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < LEAST_DRAG) return;
      const end = toPicture(event);
      const corners = [Math.min, Math.max].flatMap((pick) => [0, 1].map((axis) => pick(start[axis], end[axis])));
      state.draft = draft = { id: moved?.id, bounds: moved?.bounds.map((edge, side) => edge + end[side % 2] - start[side % 2]) ?? corners };
      render();
    };
    $("marks").onpointerup = $("marks").onpointercancel = ({ type }) => {
      $("marks").onpointermove = $("marks").onpointerup = $("marks").onpointercancel = null;
      act(() => {
        state.draft = type === "pointerup" ? draft : undefined;
        return state.draft ? putDown() : chooseAt(start);
      });
    };
  };
}
