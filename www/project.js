// The browser half of modules/shared/project_link.py: the link, the saved controls, and reconnecting.
"use strict";

(() => {
  const KEPT = ":is(.sidebar, .toolbar, .tools) .shiny-bound-input, .nav.shiny-bound-input:not(.nav-hidden)";
  const PASSING = "button, a, [type=file], .accordion, [id$=-search]";
  const MOST_TRIES = 8;
  const known = {};
  const waiting = new Map(); // saved values, held until the user works a control of that page
  let touched = false;
  let leaving = false;
  let timer;

  const bindingOf = (element) => $(element).data("shiny-input-binding");
  const valueOf = (element) => JSON.stringify(bindingOf(element).getValue(element) ?? null);
  const controls = () => [...document.querySelectorAll(KEPT)].filter((e) => e.id && !e.matches(PASSING));

  function offers(element, value) {
    if (!element.matches("select")) return true;
    const options = element.selectize ? Object.keys(element.selectize.options) : [...element.options].map((o) => o.value);
    return [value ?? []].flat().every((one) => options.includes(one));
  }

  // The server fills and resets controls as the study and results arrive, so this takes several rounds.
  function restore() {
    for (const element of controls()) {
      const saved = waiting.get(element.id);
      if (!saved || valueOf(element) === JSON.stringify(saved.value) || !offers(element, saved.value)) continue;
      if (++saved.tries >= MOST_TRIES || element.id === "page") waiting.delete(element.id);
      bindingOf(element).receiveMessage(element, { value: saved.value });
    }
  }

  function keep() {
    const changed = controls().filter((e) => !waiting.has(e.id) && valueOf(e) !== known[e.id]);
    if (!touched || !changed.length) return;
    for (const element of changed) known[element.id] = valueOf(element);
    const values = changed.map((e) => `${JSON.stringify(e.id)}:${known[e.id]}`);
    Shiny.setInputValue("controls", `{${values.join()}}`);
  }

  function takeOver({ target }) {
    touched = true;
    waiting.delete("page");
    const control = target.closest?.(".shiny-input-container, button");
    const page = control?.closest("body > .container-fluid > .tab-content > .tab-pane");
    for (const element of page?.querySelectorAll(".shiny-bound-input") ?? []) waiting.delete(element.id);
  }

  for (const type of ["pointerdown", "keydown", "input"]) document.addEventListener(type, takeOver, true);
  $(document).on("shiny:inputchanged shiny:idle shiny:bound", () => {
    clearTimeout(timer);
    timer = setTimeout(() => (restore(), keep()), 120);
  });

  function show(text) {
    const notice = document.getElementById("project-notice");
    notice.textContent = text;
    notice.hidden = !text;
  }

  const linkTo = (token) => `${location.pathname}${token ? `?project=${token}` : ""}`;

  Shiny.addCustomMessageHandler("project", (message) => {
    if ("go" in message) {
      leaving = true;
      return location.assign(linkTo(message.go));
    }
    if ("notice" in message) show(message.notice);
    history.replaceState(null, "", linkTo(message.token));
    for (const box of document.querySelectorAll("[data-project-link]")) box.value = message.token ? location.href : "";
    for (const [id, value] of Object.entries(message.controls ?? {})) {
      known[id] = JSON.stringify(value);
      waiting.set(id, { value, tries: 0 });
    }
    restore();
  });

  window.addEventListener("beforeunload", () => (leaving = true));
  $(document).on("shiny:disconnected", async () => {
    if (leaving) return;
    show("The connection was lost. Your project is saved, and this page will reopen it as soon as it can.");
    for (let wait = 1000; ; wait = Math.min(wait * 1.5, 15000)) {
      await new Promise((resolve) => setTimeout(resolve, wait));
      const answer = await fetch("www/logo.svg", { cache: "no-store" }).catch(() => null);
      if (answer && answer.status < 500) return location.reload();
    }
  });
})();
