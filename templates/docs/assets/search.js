// The search dialog, over the sections that Zensical lists in search.json.

const root = new URL("..", import.meta.url);
const dialog = document.querySelector("dialog.search");
const [input, status, results] = ["input", "p", "nav"].map((tag) => dialog.querySelector(tag));
const MOST_SHOWN = 50;
let loading;

function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

function section({ location, title, text, path }) {
  const [heading, body] = [parsed(title), parsed(text)];
  const kind = location.match(/#(command|event|shape|refusal)\./)?.[1];
  return {
    location,
    kind,
    title: heading.textContent,
    name: ((kind && heading.querySelector("code")) || heading).textContent.trim(),
    summary: body.querySelector("p")?.textContent ?? "",
    text: body.textContent.replace(/\s+/g, " ").trim(),
    page: parsed(path.join(" / ")).textContent,
  };
}

async function load() {
  const { indexed } = await import("./ranking.js");
  const { items } = await (await fetch(new URL("search.json", root))).json();
  return indexed(items.map(section));
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

// The start of the text, or if the title does not show why it was found, the place that does.
function excerpt({ title, text }, terms) {
  const within = (whole) => terms.find((term) => whole.toLowerCase().includes(term));
  const term = !within(title) && within(text);
  if (!term) return [text.slice(0, 300)];
  const at = text.toLowerCase().indexOf(term);
  const end = at + term.length;
  const before = (at > 40 ? "…" : "") + text.slice(Math.max(0, at - 40), at);
  return [before, element("mark", text.slice(at, end)), text.slice(end, end + 260)];
}

function result({ section, terms }) {
  const link = element(
    "a",
    element("small", section.page),
    element("strong", section.title),
    element("span", ...excerpt(section, terms)),
  );
  link.href = new URL(`./${section.location}`, root);
  return link;
}

async function search() {
  let find;
  if (!loading) status.textContent = "Loading…";
  try {
    find = await (loading ??= load());
  } catch {
    loading = undefined;
    status.textContent = "The search index could not be loaded.";
    return;
  }
  const query = input.value.trim();
  const found = find(query);
  const shown = found.slice(0, MOST_SHOWN);
  results.replaceChildren(...shown.map(result));
  results.scrollTop = 0;
  const count = `${found.length || "No"} result${found.length === 1 ? "" : "s"}`;
  const cut = shown.length < found.length ? `, the first ${MOST_SHOWN} shown` : "";
  status.textContent = query && count + cut;
}

function open(event) {
  event.preventDefault();
  dialog.showModal();
  input.select();
  search();
}

for (const opener of document.querySelectorAll(".md-search__button, label[for=__search]")) {
  opener.addEventListener("click", open);
}
addEventListener("keydown", (event) => {
  const shortcut = event.key === (event.ctrlKey || event.metaKey ? "k" : "/");
  if (shortcut && !dialog.open) open(event);
});
input.addEventListener("input", search);
dialog.addEventListener("submit", async (event) => {
  event.preventDefault();
  await search();
  results.firstChild?.click();
});
dialog.addEventListener("click", ({ target }) => {
  if (target === dialog || target.closest("a, button")) dialog.close();
});
dialog.addEventListener("keydown", (event) => {
  // The theme turns the page on some letters.
  event.stopPropagation();
  if (event.key === "Escape") dialog.close();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [input, ...results.children];
  stops[stops.indexOf(document.activeElement) + step]?.focus();
});
