// Searches the names in `documented`, which names.js defines, as the reader types.

"use strict";

const mostResults = 60;
const input = document.querySelector("header input");
const results = document.querySelector(".results");
const main = document.querySelector("main");

// Lower is better, and Infinity is no match.
function rank(name, query) {
  const whole = name.toLowerCase();
  const last = whole.slice(whole.lastIndexOf(".") + 1);
  const tests = [whole === query, last === query, last.startsWith(query), whole.includes(query)];
  const first = tests.indexOf(true);
  return first < 0 ? Infinity : first * 1000 + name.length;
}

function matches(query) {
  const found = [];
  for (const [address, file, summary, names] of documented) {
    const name = names.reduce((best, next) => (rank(next, query) < rank(best, query) ? next : best));
    const isInSummary = summary.toLowerCase().includes(query);
    const score = Math.min(rank(name, query), isInSummary ? 10000 : Infinity);
    if (score < Infinity) {
      found.push({ address, file, summary, name, score });
    }
  }
  return found.sort((one, other) => one.score - other.score).slice(0, mostResults);
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function show() {
  const query = input.value.trim().toLowerCase();
  results.hidden = query === "";
  main.hidden = !results.hidden;
  const list = element("dl");
  for (const { address, file, summary, name } of results.hidden ? [] : matches(query)) {
    const link = element("a", name);
    link.href = document.body.dataset.top + address;
    list.append(element("dt", link, element("span", file)), element("dd", summary));
  }
  results.replaceChildren(list.childElementCount > 0 ? list : element("p", "Nothing matches."));
}

function clear() {
  input.value = "";
  show();
}

input.addEventListener("input", show);
input.addEventListener("keydown", (event) => {
  if (event.key === "Enter") {
    results.querySelector("a")?.click();
  } else if (event.key === "Escape") {
    clear();
  }
});

// A result on this same page loads nothing, so the page must be shown again before it scrolls.
results.addEventListener("click", (event) => {
  if (event.target.closest("a") && !event.ctrlKey && !event.metaKey) {
    results.hidden = true;
    main.hidden = false;
    input.value = "";
  }
});

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== input) {
    event.preventDefault();
    input.focus();
  }
});
