// The browser half of modules/shared/project_view.py. The server says what each control shows, and
// is told only of what the user changes.
"use strict";

(() => {
  const TYPING_MS = 250;
  const told = new Map(); // by control: the server's last value and options
  const edited = new Map(); // by control: the number of the user's last edit
  const drawing = new Set();
  let unsent = {};
  let count = 0;
  let timer;

  const bindingOf = (element) => $(element).data("shiny-input-binding");
  const valueOf = (element) => bindingOf(element).getValue(element) ?? null;
  const spelled = (value) => JSON.stringify([value ?? []].flat());

  function send() {
    clearTimeout(timer);
    if (!Object.keys(unsent).length) return;
    Shiny.setInputValue("edits", JSON.stringify({ count: ++count, values: unsent }), { priority: "event" });
    unsent = {};
  }

  function noteEdit(element, isTyping) {
    const [shown, value] = [told.get(element.id), valueOf(element)];
    if (shown && !drawing.has(element) && spelled(value) !== spelled(shown.value)) {
      shown.value = unsent[element.id] = value;
      edited.set(element.id, count + 1);
    }
    clearTimeout(timer);
    timer = setTimeout(send, isTyping && !element.dataset.immediate ? TYPING_MS : 0);
  }

  async function draw(element) {
    if (drawing.has(element)) return;
    drawing.add(element);
    // Drawing can take a moment, in which the server may have said something else.
    for (let shown; shown !== told.get(element.id); ) {
      shown = told.get(element.id);
      const message = { value: shown.value };
      if (shown.options && shown.options !== element.drawnOptions) {
        message.options = shown.options.map(([value, label]) => new Option(label, value).outerHTML).join("");
        element.drawnOptions = shown.options;
      }
      if (message.options !== undefined || spelled(valueOf(element)) !== spelled(shown.value)) {
        await bindingOf(element).receiveMessage(element, message);
      }
    }
    drawing.delete(element);
  }

  $(document).on("shiny:bound", ({ target, binding, bindingType }) => {
    if (bindingType !== "input" || target.matches("button, a, [type=file], .nav, .accordion")) return;
    binding.subscribe(target, (isTyping) => noteEdit(target, isTyping === true));
    if (told.has(target.id)) draw(target);
  });

  Shiny.addCustomMessageHandler("settings", ({ controls, seen }) => {
    for (const [id, news] of Object.entries(controls)) {
      if (edited.get(id) > seen) delete news.value; // the server has yet to hear of a later edit
      told.set(id, { ...told.get(id), ...news });
      const element = document.getElementById(id);
      if (element && bindingOf(element)) draw(element);
    }
  });

  // What was typed must arrive before the click that runs it, and before the page goes.
  document.addEventListener("pointerdown", send, true);
  document.addEventListener("focusout", send, true);
  window.addEventListener("beforeunload", send);
})();
