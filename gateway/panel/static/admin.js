// While anything is [data-pending], the page's [data-live] parts are kept up to date.

const SHORTEST_WAIT = 500, LONGEST_WAIT = 10_000;

async function refresh() {
  const reply = await fetch(location.href);
  if (!reply.ok || reply.redirected) return;
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    if (next && !next.isEqualNode(part) && !part.contains(document.activeElement)) part.replaceWith(next);
  }
}

async function follow() {
  for (let wait = SHORTEST_WAIT; document.querySelector("[data-pending]"); wait = Math.min(wait * 1.3, LONGEST_WAIT)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    // A question that is being asked belongs to a form, which must stay in the page.
    if (!document.hidden && !document.querySelector("dialog[open]")) await refresh().catch(() => {});
  }
}

// Too much is refused before it has been sent, and while the rest of the form is still there.
document.addEventListener("change", ({ target }) => {
  const { largest, tooLarge } = target.form?.dataset ?? {};
  if (target.type !== "file" || !largest) return;
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  target.setCustomValidity(size > Number(largest) ? tooLarge : "");
  target.reportValidity();
});

follow();
