// Follows a run. An event only says that there is news: the server draws the run as it stands now,
// so nothing is missed however long the connection was down.

const POLL_MS = 5000;
const EVENTS = ["queued", "running", "progress", "cancelling", "waiting", "interrupted", "completed", "partial", "failed", "cancelled"];

const progress = () => document.getElementById("progress");
const { page } = progress().dataset;
let stream = null;
let isFlowing = false;
let isFetching = false;
let isStale = false;

function warn(which) {
  for (const id of ["polling", "offline"]) document.getElementById(id).hidden = id !== which;
}

async function fetchProgress() {
  const response = await fetch(`${page}/progress`, { signal: AbortSignal.timeout(4 * POLL_MS) });
  if (response.status >= 500) throw new Error(response.statusText);
  return new DOMParser().parseFromString(await response.text(), "text/html").getElementById("progress");
}

function show(fresh) {
  const focused = progress().querySelector("a:focus")?.getAttribute("href");
  if (fresh.outerHTML !== progress().outerHTML) progress().replaceWith(fresh);
  if (focused) progress().querySelector(`a[href="${focused}"]`)?.focus();
  const announcer = document.getElementById("announcer");
  const stage = fresh.querySelector("[aria-current] .stage")?.textContent ?? "";
  if (announcer.textContent !== stage) announcer.textContent = stage;
}

async function refresh() {
  isStale = true;
  if (isFetching) return;
  isFetching = true;
  try {
    while (isStale) {
      isStale = false;
      const fresh = await fetchProgress();
      // It has ended or waits for someone; or it was deleted, or the sign-in is over. Its page says which.
      if (!fresh?.hasAttribute("data-active")) return leave();
      show(fresh);
      if (!document.getElementById("offline").hidden) warn(isFlowing ? null : "polling");
    }
  } catch {
    warn("offline");
  }
  isFetching = false;
}

function leave() {
  clearInterval(ticking);
  stream.close();
  location.replace(page);
}

// The latest event is asked for again. Its arrival proves that no proxy holds the stream back.
function connect() {
  stream?.close();
  stream = new EventSource(`${page}/events?after=${progress().dataset.latest - 1}`);
  for (const type of EVENTS) {
    stream.addEventListener(type, () => {
      isFlowing = true;
      warn(null);
      refresh();
    });
  }
  stream.addEventListener("error", () => {
    stream.close();
    if (isFlowing) setTimeout(connect, 1000);
    isFlowing = false;
    refresh();
  });
}

// Time taken, a place in the queue and a swarm's workers change with no event, so this goes on beside the stream.
const ticking = setInterval(() => {
  if (!isFlowing) {
    if (document.getElementById("offline").hidden) warn("polling");
    connect();
  }
  refresh();
}, POLL_MS);
connect();
