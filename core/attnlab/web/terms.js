// Underlines the glossary's terms, and explains one on hover or tap. It changes no element, since others draw those.

const PROSE = ".answer, .aside, .caption, .small span, .lesson p, .lines p, .asking p, .Html > p, .lab-table:not(.terms) th, ST_CAPTION, ST_MARKDOWN";
const NO_TERMS = "“[^”]*”|(?:arrow|answer|lecturer's) keys?|Attention Lab";  // a user's own words, and other senses

function watchTerms() {
  const tip = Object.assign(document.createElement("div"), {className: "lab-term", role: "tooltip", popover: "manual"});
  const style = Object.assign(document.createElement("style"), {textContent: `
    ::highlight(lab-term) {text-decoration: underline dotted #8b8f98 .07em; text-underline-offset: .18em}
    .lab-term {position: fixed; inset: auto; margin: 0; box-sizing: border-box; width: max-content; max-width: min(26em, 100vw - 16px); padding: .4em .7em;
      font: 17px/1.3 "Source Sans", system-ui, sans-serif; color: #fff; background: #262730; border: 1px solid #aaa; border-radius: 8px}`});
  const state = {entries: new Map(), pattern: undefined, marks: [], timer: undefined};

  function mark() {
    state.marks = [];
    for (const block of document.querySelectorAll(PROSE)) {
      const seen = new Set(), walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
      while (walker.nextNode()) {
        const node = walker.currentNode;
        if (node.parentElement.closest("a, button, code, math, .katex, style")) continue;
        for (const {1: word, index} of node.textContent.matchAll(state.pattern)) {
          const entry = state.entries.get(word?.toLowerCase()), range = new Range();
          if (!entry) continue;
          range.setStart(node, index);
          range.setEnd(node, index + word.length);
          state.marks.push({range, entry, isFirst: !seen.has(entry)});
          seen.add(entry);
        }
      }
    }
    CSS.highlights?.set("lab-term", new Highlight(...state.marks.filter((each) => each.isFirst).map((each) => each.range)));
  }

  const hide = () => tip.remove();
  function point({clientX: x, clientY: y, target}) {
    if (tip.contains(target)) return;
    const under = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
    const found = state.marks.find(({range}) => range.startContainer.parentElement === target && [...range.getClientRects()].some(under));
    if (!found) return hide();
    const box = [...found.range.getClientRects()].find(under), [term, meaning] = found.entry;
    tip.replaceChildren(Object.assign(document.createElement("b"), {textContent: term}), document.createElement("br"), meaning);
    if (!tip.isConnected) document.body.appendChild(tip).showPopover?.();
    tip.style.left = `${Math.max(8, Math.min(box.left, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${box.bottom + tip.offsetHeight < innerHeight ? box.bottom : box.top - tip.offsetHeight}px`;
  }

  const later = () => (state.timer ??= setTimeout(() => ((state.timer = undefined), mark()), 250));
  document.head.append(style);
  new MutationObserver((changes) => changes.every(({target}) => target.closest?.("svg, output, .lab-term")) || later())
    .observe(document.documentElement, {subtree: true, childList: true, characterData: true});
  addEventListener("pointermove", point, {passive: true});
  addEventListener("pointerdown", point, {passive: true});
  for (const name of ["scroll", "keydown"]) addEventListener(name, hide, {capture: true, passive: true});
  return (entries) => {
    state.entries = new Map(entries.flatMap((entry) => entry[2].map((spelling) => [spelling.toLowerCase(), entry])));
    const longestFirst = [...state.entries.keys()].sort((a, b) => b.length - a.length);
    state.pattern = new RegExp(`${NO_TERMS}|(${longestFirst.map((each) => (/^\w/.test(each) ? `\\b${each}\\b` : each)).join("|")})`, "gi");
    later();
  };
}

// Each entry is a term, its meaning and its spellings.
function explainTerms(entries) {
  window.labTerms ??= watchTerms();
  window.labTerms(entries);
}
