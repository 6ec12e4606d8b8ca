// The site's search. Its index is a script, so that it also works from disk.
(() => {
  const assets = new URL(".", document.currentScript.src);
  const MOST_RESULTS = 50;
  const squeeze = (name) => name.toLowerCase().replace(/[\s_]/g, "");

  // Lower is better, and null is no match.
  function rank(entry, query) {
    const name = query.replace(/^\w+\./, "").replace(/\(\)?$/, "");
    const wanted = squeeze(name);
    const names = entry.names.map(squeeze);
    const terms = query.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
    const hasAll = (text) => terms.length > 0 && terms.every((t) => text.includes(t));
    const title = entry.title.toLowerCase();
    const tests = [
      entry.names.includes(name),
      names.includes(wanted),
      wanted && names.some((each) => each.startsWith(wanted)),
      wanted && names.some((each) => each.includes(wanted)),
      hasAll(title),
      hasAll(`${title} ${entry.summary.toLowerCase()}`),
      terms.length > 0 && terms.every((t) => ` ${entry.words} `.includes(` ${t} `)),
      hasAll(`${title} ${entry.words}`),
    ];
    const found = tests.findIndex(Boolean);
    return found < 0 ? null : found;
  }

  function search(query) {
    return (window.opwrightSearchIndex ?? [])
      .map(([title, url, names, summary, words]) => ({ title, url, names, summary, words }))
      .map((entry) => ({ ...entry, rank: rank(entry, query) }))
      .filter((entry) => entry.rank !== null)
      .sort((a, b) => a.rank - b.rank || a.title.length - b.title.length);
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  const input = element("input", {
    type: "search",
    role: "combobox",
    ariaLabel: "Search",
    ariaExpanded: "true",
    placeholder: "An op's name, or any word",
    autocomplete: "off",
  });
  const status = element("p", { role: "status" });
  const list = element("div", { id: "search-results", role: "listbox" });
  const close = element("button", { type: "button" }, "Close");
  const dialog = element("dialog", { className: "search" }, input, close, status, list);
  input.setAttribute("aria-controls", list.id);

  function select(option) {
    if (!option) return;
    list.querySelector("[aria-selected=true]")?.removeAttribute("aria-selected");
    option.ariaSelected = "true";
    input.setAttribute("aria-activedescendant", option.id);
    option.scrollIntoView({ block: "nearest" });
  }

  function show() {
    const query = input.value.trim();
    const found = search(query);
    const options = found.slice(0, MOST_RESULTS).map((entry, position) =>
      element(
        "a",
        { id: `result-${position}`, role: "option", href: new URL(`../${entry.url}`, assets) },
        element("strong", {}, entry.title),
        " ",
        element("code", {}, entry.names[1] ?? ""),
        " ",
        element("span", {}, entry.summary),
      ),
    );
    list.replaceChildren(...options);
    const count = found.length > MOST_RESULTS ? `The best ${MOST_RESULTS} of ${found.length}` : "";
    const isReady = query && window.opwrightSearchIndex;
    status.textContent = isReady && !found.length ? "Nothing matches." : count;
    select(options[0]);
  }

  function open() {
    if (!dialog.isConnected) {
      const source = new URL("search-index.js", assets);
      document.body.append(dialog, element("script", { src: source, onload: show }));
    }
    dialog.showModal();
    input.select();
  }

  input.addEventListener("input", show);
  dialog.addEventListener("keydown", (event) => {
    event.stopPropagation(); // the theme has single keys of its own
    const selected = list.querySelector("[aria-selected=true]");
    const action = {
      ArrowDown: () => select(selected?.nextElementSibling),
      ArrowUp: () => select(selected?.previousElementSibling),
      Enter: event.target === input && (() => selected?.click()),
      Escape: () => dialog.close(),
    }[event.key];
    if (action) {
      event.preventDefault();
      action();
    }
  });
  dialog.addEventListener("click", ({ target }) => {
    if (target === dialog || target === close || target.closest("a")) dialog.close();
  });
  addEventListener("keydown", (event) => {
    const isShortcut = event.key === "/" || (event.key === "k" && (event.ctrlKey || event.metaKey));
    if (isShortcut && !dialog.open) {
      event.preventDefault();
      open();
    }
  });

  const button = element("button", { type: "button", className: "md-search__button" }, "Search");
  button.addEventListener("click", open);
  document.querySelector(".md-header__source").before(element("div", { className: "site-search" }, button));
})();
