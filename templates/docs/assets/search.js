// Search over the sections that Zensical lists in search.json.
//
// Readers of a reference mostly look up a name. So a section named exactly as the query comes
// first, then those whose title has the query's words, and last those that mention them.

const root = new URL("..", import.meta.url);
const dialog = document.querySelector("dialog.search");
const [input, status, results] = ["input", "p", "nav"].map((tag) => dialog.querySelector(tag));
const MOST_SHOWN = 50;
let sections;

function parsed(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

// Each word has a space before and after it: `CallTransfer` and `call.transfer` read alike.
function words(text) {
  const found = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").match(/[\p{L}\p{M}\p{N}]+/gu);
  return ` ${(found ?? []).join(" ").toLowerCase()} `;
}

async function load() {
  const { items } = await (await fetch(new URL("search.json", root))).json();
  return items.map(({ location, title, text, path }) => {
    const heading = parsed(title);
    const name = (heading.querySelector("code") ?? heading).textContent.trim();
    text = parsed(text).textContent.replace(/\s+/g, " ").trim();
    return {
      location, heading, name, text,
      page: parsed(path.join(" / ")).textContent,
      isMessage: /#(command|event)\./.test(location),
      nameWords: words(name),
      titleWords: words(heading.textContent),
      lower: `${heading.textContent} ${text}`.toLowerCase(),
    };
  });
}

// A list of numbers, compared in order, in which less is better. Nothing if it does not match.
function rank(section, query, terms) {
  const { name, nameWords, titleWords, lower, isMessage } = section;
  const typed = query.toLowerCase();
  const tier = [
    name === query,
    name.toLowerCase() === typed,
    terms.length && terms.every((term) => titleWords.includes(` ${term} `)),
    terms.length && terms.every((term) => titleWords.includes(` ${term}`)),
    lower.includes(typed),
    typed.split(/\s+/).every((part) => lower.includes(part)),
  ].findIndex(Boolean);
  if (tier < 0) return undefined;
  if (tier < 4) return [tier, isMessage ? 0 : 1, nameWords.length];
  return [tier, isMessage ? 0 : 1, -lower.split(typed).length];
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function result({ location, heading, page, text }, query, inTitle) {
  const at = inTitle ? -1 : text.toLowerCase().indexOf(query.toLowerCase());
  const end = at + query.length;
  const excerpt = at < 0 ? [text.slice(0, 300)] : [
    (at > 40 ? "…" : "") + text.slice(Math.max(0, at - 40), at),
    element("mark", text.slice(at, end)),
    text.slice(end, end + 260),
  ];
  const title = element("strong", heading.textContent);
  const link = element("a", element("small", page), title, element("span", ...excerpt));
  link.href = new URL(`./${location}`, root);
  return link;
}

async function search() {
  let all;
  try {
    all = await (sections ??= load());
  } catch {
    sections = undefined;
    status.textContent = "The search index could not be loaded.";
    return;
  }
  const query = input.value.trim();
  const terms = words(query).split(" ").filter(Boolean);
  const found = (query ? all : [])
    .map((section) => ({ section, order: rank(section, query, terms) }))
    .filter(({ order }) => order)
    .sort((a, b) => a.order.map((each, n) => each - b.order[n]).find(Boolean) ?? 0);
  const shown = found.slice(0, MOST_SHOWN);
  results.replaceChildren(...shown.map((each) => result(each.section, query, each.order[0] < 4)));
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
