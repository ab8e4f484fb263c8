// Controls that Shiny has no input for.
"use strict";

(() => {
  // See `sends` in modules/shared/elements.py.
  function send(element, extra) {
    const payload = { ...JSON.parse(element.dataset.payload), ...extra };
    Shiny.setInputValue(element.dataset.sends, payload, { priority: "event" });
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-sends]");
    if (button) send(button);
  });

  document.addEventListener("change", ({ target }) => {
    if (target.matches("select[data-sends]")) send(target, { value: target.value });
  });

  // Shiny 1.8 follows a batch of n inputs with n - 1 empty ones, and the server checks every output for each.
  $(document).one("shiny:connected", () => {
    const sendInput = Shiny.shinyapp.sendInput.bind(Shiny.shinyapp);
    Shiny.shinyapp.sendInput = (values) => Object.keys(values).length && sendInput(values);
  });

  // Roles that Shiny leaves out: of its selectable grid, and of tabs that arrive after the page.
  const ROLES = { "table[aria-multiselectable]": "grid", "ul.nav": "tablist", "ul.nav > li": "presentation" };
  new MutationObserver(() => {
    for (const [selector, role] of Object.entries(ROLES)) {
      for (const element of document.querySelectorAll(`${selector}:not([role])`)) element.role = role;
    }
  }).observe(document.body, { childList: true, subtree: true });
})();
