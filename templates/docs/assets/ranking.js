// Which sections answer a query, best first. MiniSearch indexes and scores them.
//
// Readers of a reference mostly look up a name, so the section with exactly that name leads. Then
// come those whose whole name the query spells in other ways: `callHangup`, "hang up a call" and
// `call.hangpu` all spell `call.hangup`. The rest follow by score, in which a name weighs most.

import MiniSearch from "./minisearch/minisearch.min.js";

const BOOSTS = { name: 8, summary: 2, text: 1 };
const KIND_BOOSTS = { command: 2, event: 1.4 };
const STOP_WORDS = new Set(
  "a an and are can do does for how i in is it my of on or the to what when with".split(" "),
);
const NAME = /[\p{L}\p{M}\p{N}]+(?:[._/-]+[\p{L}\p{M}\p{N}]+)*/gu;
// Between the words of a name, and around each character of a script that has no spaces.
const UNSPACED = "[\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}]";
const BOUNDARY = new RegExp(`[._/-]+|(?<=\\p{Ll})(?=\\p{Lu})|(?=${UNSPACED})|(?<=${UNSPACED})`, "u");

const kindBoost = ({ kind }) => KIND_BOOSTS[kind] ?? 1;
const lower = (word) => word.toLowerCase();
const wordsOf = (text) => (text.match(NAME) ?? []).flatMap((name) => name.split(BOUNDARY)).map(lower);

// A name is found by each of its words, and by all of them run together.
function tokenize(text) {
  return (text.match(NAME) ?? []).flatMap((name) => {
    const words = name.split(BOUNDARY);
    return words.length > 1 ? [...words, words.join("")] : words;
  });
}

// Each section has a `name`, a `summary`, a `text`, and a `kind` such as "command".
export async function indexed(sections) {
  const index = new MiniSearch({ fields: Object.keys(BOOSTS), tokenize });
  await index.addAllAsync(sections.map((section, id) => ({ ...section, id })), { chunkSize: 500 });
  const names = sections.map(({ name }) => wordsOf(name));
  const wholeNames = new MiniSearch({ fields: ["name"] });
  wholeNames.addAll(names.map((words, id) => ({ id, name: words.join("") })));
  const has = (word, options) => index.search(word, options).length > 0;

  // How many edits to forgive. Only a word that no section has is a typo.
  function typosIn(word, prefix) {
    if (word.length < 4 || has(word, { prefix })) return 0;
    return word.length < 6 ? 1 : 2;
  }

  // What to look for: "hang up" is also `hangup`.
  function termsOf(words) {
    const meant = words.filter((word) => !STOP_WORDS.has(word));
    const joined = [...words.slice(1).map((word, at) => words[at] + word), words.join("")];
    const terms = [...(meant.length ? meant : words), ...joined.filter((word) => has(word))];
    return [...new Set(terms)].map((term) => {
      const prefix = term.length > 2 || term === words.at(-1);
      return { queries: [term], prefix, fuzzy: typosIn(term, prefix) };
    });
  }

  // The sections whose name has all of the query that any section has, and no other word.
  function spelledBy(terms, found) {
    const most = found.reduce((most, each) => Math.max(most, each.queryTerms.length), 0);
    const spelled = index.search(terms, { fields: ["name"] }).filter(
      (each) => each.queryTerms.length === most && names[each.id].every((word) => each.terms.includes(word)),
    );
    return new Set(spelled.map(({ id }) => id));
  }

  // The sections whose name is these words run together, or failing that, is so but for a typo.
  function namedBy(words) {
    const whole = words.join("");
    // Slight, so that it only orders names that are equally near.
    const boostDocument = (id) => 1 + kindBoost(sections[id]) / 1000;
    return wholeNames.search(whole, { fuzzy: typosIn(whole, true), boostDocument }).map(({ id }) => id);
  }

  return (query) => {
    const words = wordsOf(query);
    const terms = { queries: termsOf(words) };
    const found = index.search(terms, { boost: BOOSTS, boostDocument: (id) => kindBoost(sections[id]) });
    const spelled = spelledBy(terms, found);
    // Not through an index, which holds nothing of a name such as `$`.
    const exact = [...sections.keys()].filter((id) => query && sections[id].name === query);
    exact.sort((a, b) => kindBoost(sections[b]) - kindBoost(sections[a]));
    const matched = new Map(found.map(({ id, terms }) => [id, terms]));
    const byScore = [...matched.keys()];
    const ids = new Set([...exact, ...namedBy(words), ...byScore.filter((id) => spelled.has(id)), ...byScore]);
    return [...ids].map((id) => ({ section: sections[id], terms: matched.get(id) ?? [] }));
  };
}
