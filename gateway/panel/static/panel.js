// What every page gains from a script. All of them work without.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function confirmed(form, button) {
  const no = element("button", { className: "button", autofocus: true }, form.dataset.no);
  const yes = element("button", { className: "button primary", value: "yes" }, button.textContent.trim());
  const dialog = element(
    "dialog",
    { className: "confirm", ariaLabel: yes.textContent },
    element("p", {}, form.dataset.confirm),
    element("form", { method: "dialog", className: "actions" }, no, yes),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  if (form.dataset.confirm) {
    event.preventDefault();
    if (!(await confirmed(form, event.submitter ?? form.querySelector("button")))) return;
    delete form.dataset.confirm;
    return form.requestSubmit(event.submitter);
  }
  // A double click sends once. A form whose answer is a download leaves the page standing, so this wears off.
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), 3000);
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submits]")) target.form.requestSubmit();
});

document.addEventListener("click", async ({ target }) => {
  for (const open of document.querySelectorAll(".dropdown[open]")) {
    if (!open.contains(target) || target.closest("a")) open.open = false;
  }
  // <button data-copies="ID" data-done="Copied">
  const button = target.closest("[data-copies]");
  if (!button) return;
  const source = document.getElementById(button.dataset.copies);
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  if (!navigator.clipboard) return; // not over plain HTTP, where the selection has to do
  await navigator.clipboard.writeText(source.value ?? source.textContent);
  button.textContent = button.dataset.done;
});

document.addEventListener("keydown", (event) => {
  const open = document.querySelector(".dropdown[open]");
  if (event.key === "Escape" && open) {
    open.open = false;
    open.querySelector("summary").focus();
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
});
