// The list of doubts, and going through it.

import { goTo, zoomTo } from "./player.js";
import { $, act, ask, clock, inputOf, onChange, shortName, stamp, state } from "./state.js";

const LISTED = 60;
const LEFT_TO_RIGHT = "\u202a"; // The column runs the other way, so that a long name loses its start.
const visited = [];

async function visit(doubt) {
  await goTo(doubt.input, doubt.frame);
  state.doubt = doubt;
  state.chosen = doubt.track === null ? undefined : { track: doubt.track };
  zoomTo(doubt.place);
  if (!doubt.is_checked) await ask("entry", { do: "check", doubt: doubt.key });
  doubt.is_checked = true;
}

function visitNew(doubt) {
  if (state.doubt) visited.push(state.doubt);
  return visit(doubt);
}

export function nextDoubt() {
  const next = state.overview.doubts.find(({ is_checked }) => !is_checked);
  if (!next) throw new Error("No doubt is left. A face can be missed without one, so look through the result too.");
  return visitNew(next);
}

export const previousDoubt = () => visited.length && visit(visited.pop());

let listed = []; // What the list was last made from.

onChange(() => {
  const { overview, doubt: current, input } = state;
  if ([overview, current, input].every((part, at) => part === listed[at]) && listed[3] === current?.is_checked) return;
  listed = [overview, current, input, current?.is_checked];
  const { doubts, kinds, inputs } = overview;
  const left = doubts.filter(({ is_checked }) => !is_checked).length;
  $("doubts-left").textContent = `${left.toLocaleString("en")} of ${doubts.length.toLocaleString("en")} to look at`;
  $("previous-doubt").disabled = !visited.length;
  const row = (doubt) => {
    const [item, own] = [stamp("doubt"), inputOf(doubt.input)];
    const time = own.is_video && (own === input ? clock(state.times[doubt.frame]) : `frame ${doubt.frame}`);
    item.querySelector(".title").textContent = kinds.find(([kind]) => kind === doubt.kind)[1];
    item.querySelector(".where").textContent = LEFT_TO_RIGHT + [inputs.length > 1 && shortName(own), time].filter(Boolean).join(" ");
    item.classList.toggle("checked", doubt.is_checked);
    Object.assign(item.firstChild, { ariaCurrent: doubt.key === current?.key, tabIndex: -1, onclick: () => act(() => visitNew(doubt)) });
    return item;
  };
  const at = doubts.findIndex((doubt) => (current ? doubt.key === current.key : !doubt.is_checked));
  const first = Math.max(at - LISTED / 2, 0);
  $("doubts").replaceChildren(...doubts.slice(first, first + LISTED).map(row));
  $("doubts").children[at - first]?.scrollIntoView({ block: "nearest" });
});
