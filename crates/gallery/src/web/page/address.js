// The address says what is on show, and the server keeps each search, so reload and Back lose nothing.
//
//   nothing after the slash   the people          #hidden=1           the hidden ones
//   #person=7                 one of them         &review=1           the faces that may be theirs
//   #find=1                   starting a search   #search=3           a search from memory
//   #photo=2&place=0          a face in a photo   &face=12            a stored face, reached from any of them

import { $, act, enqueue } from "./shell.js";

let showPlace;
let returns = 0; // How often Back or Forward has been pressed.

export const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function addressOf(place) {
  const hash = new URLSearchParams(place).toString();
  return hash ? `#${hash}` : location.pathname;
}

export const setAddress = (place) => history.pushState(null, "", addressOf(place));

// The address changes only once the place is on show, so a failure leaves the two in step.
export async function go(place) {
  const [scrolled, before] = [$("scroller").scrollTop, returns];
  $("viewer").close();
  await showPlace(place);
  if (returns !== before) return;
  history.replaceState({ scrolled }, "");
  setAddress(place);
}

export const visit = (place) => act(() => go(place));

// After a change to what is on show.
export async function refresh(place = address()) {
  history.replaceState({ scrolled: $("scroller").scrollTop }, "", addressOf(place));
  await showAddress();
}

async function showAddress() {
  try {
    await showPlace(address());
    $("scroller").scrollTo(0, history.state?.scrolled ?? 0);
  } catch (error) {
    if (error.isGone) {
      const { search, photo } = address();
      history.replaceState(null, "", addressOf(search || photo ? { find: 1 } : {}));
      await showPlace(address());
    }
    throw error;
  }
}

export function follow(shower) {
  showPlace = shower;
  history.scrollRestoration = "manual";
  // The viewer has an entry of its own, so that a phone's Back closes it and no more.
  addEventListener("popstate", () => {
    returns += 1;
    const isSameScreen = $("viewer").open && $("viewer").dataset.over === location.hash;
    $("viewer").close();
    if (!isSameScreen) enqueue(showAddress);
  });
  enqueue(showAddress);
}
