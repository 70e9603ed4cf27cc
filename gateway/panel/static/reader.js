// Opens a footnote beside the text. Without this script a marker is a link to a page of its own.

const pane = document.getElementById("pane");
const footnote = document.getElementById("footnote");
const markers = [...document.querySelectorAll(".marker")];
const fetched = new Map();
let current = null;

function contentOf(marker) {
  if (!fetched.has(marker.href)) {
    const content = fetch(`${marker.href}?bare`, { redirect: "error" })
      .then((response) => (response.ok ? response.text() : Promise.reject()))
      .catch(() => void fetched.delete(marker.href));
    fetched.set(marker.href, content);
  }
  return fetched.get(marker.href);
}

function select(marker) {
  if (current) current.ariaExpanded = "false";
  current = marker;
  if (current) current.ariaExpanded = "true";
}

async function open(marker) {
  if (!marker) return;
  select(marker);
  const content = await contentOf(marker);
  if (marker !== current) return;
  if (!content) return location.assign(marker.href); // that page says what is wrong
  footnote.innerHTML = content; // our own template, in which the source's words are escaped
  const place = markers.indexOf(marker);
  document.getElementById("place").textContent = `${place + 1} / ${markers.length}`;
  pane.hidden = false;
  if (!pane.contains(document.activeElement)) pane.focus({ preventScroll: true });
  centreQuote();
  marker.parentElement.scrollIntoView({ block: "nearest" });
}

function centreQuote() {
  const excerpts = footnote.querySelector(".excerpts");
  const [frame, quote] = [excerpts, excerpts.querySelector("mark")].map((each) => each.getBoundingClientRect());
  excerpts.scrollTop += quote.top - frame.top - Math.max((frame.height - quote.height) / 2, 24);
}

function close() {
  pane.hidden = true;
  current.focus({ preventScroll: true });
  select(null);
}

const step = (by) => open(markers[markers.indexOf(current) + by]);

for (const marker of markers) {
  marker.ariaExpanded = "false";
  marker.addEventListener("pointerenter", () => contentOf(marker));
  marker.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    marker === current ? close() : open(marker);
  });
}

// A marker is small for a finger, so its whole statement opens it.
for (const claim of document.querySelectorAll(".claim")) {
  claim.addEventListener("click", ({ target }) => {
    if (!target.closest(".marker") && getSelection().isCollapsed) open(claim.querySelector(".marker"));
  });
}

pane.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button) button.dataset.step ? step(Number(button.dataset.step)) : close();
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && current) close();
  // By their place on the keyboard, so that they work in an Arabic layout too.
  if (event.code === "KeyJ") step(1);
  if (event.code === "KeyK") step(-1);
});
