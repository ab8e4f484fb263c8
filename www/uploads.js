// What is picked or dropped passes through here before Shiny sends it: folders are opened, and limits checked.
"use strict";

(() => {
  const stated = (name) => document.querySelector(`meta[name=${name}]`).content;
  const NO_TABLE = new RegExp(stated("no-tables"), "i");
  const MOST_FILES = Number(stated("max-files"));

  // The server refuses these too, but only this can say so before they are sent.
  function refuse(text) {
    const message = Object.assign(document.createElement("div"), { className: "alert alert-danger notice", role: "alert", textContent: text });
    document.querySelector(".page-status").replaceChildren(message);
  }

  // Of sequences and the like only the name is sent, for the server to list as skipped.
  function send(input, named) {
    const [sent, mostBytes] = [new DataTransfer(), Number(stated("max-file-bytes"))];
    if (named.length > MOST_FILES) return refuse(`That is over ${MOST_FILES.toLocaleString("en")} files, which is the limit. Give fewer.`);
    for (const [name, file] of named) {
      const isSkipped = input.multiple && NO_TABLE.test(name.slice(name.indexOf("/") + 1));
      if (!isSkipped && file.size > mostBytes) {
        return refuse(`${name}: The file is larger than ${mostBytes / 1e6} MB. Compress it with gzip, or remove rare taxa from it, and try again.`);
      }
      sent.items.add(new File(isSkipped ? [] : [file], name));
    }
    input.files = sent.files;
    $(input).trigger("change"); // which only Shiny hears
  }

  async function filesIn(entry, found) {
    if (entry.isFile) return found.push([entry.fullPath.slice(1), await new Promise((...ends) => entry.file(...ends))]);
    const reader = entry.createReader();
    for (let some; found.length <= MOST_FILES && (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
      await Promise.all(some.map((own) => filesIn(own, found)));
    }
  }

  function onFiles(type, read) {
    const take = async (event) => {
      const input = event.target.closest?.(".file-button")?.querySelector("input[id]");
      if (!input) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      $("html").trigger("draghover:drop");
      try {
        send(input, await read(event));
      } catch (error) {
        refuse(`The browser could not read those files (${error.message}). Try again with a ZIP of them.`);
      }
    };
    document.addEventListener(type, take, true);
  }

  onFiles("change", ({ target }) => {
    const named = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
    target.value = "";
    return named;
  });
  onFiles("drop", async ({ dataTransfer }) => {
    const found = [];
    const items = [...dataTransfer.items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
    for (const [entry, file] of items) entry?.isDirectory ? await filesIn(entry, found) : found.push([file.name, file]);
    return found;
  });
})();
