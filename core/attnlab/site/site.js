// A page of the site: its views, its lesson steps and its links. A link swaps the page in place, so the engine lives on.

const FOLLOWING = ["model", "text", "target"];  // these go with the visitor from page to page
const OF_THE_FRAME = ["present", "embed", "figure"];
let views = [], following = {}, shownPath;

const query = () => Object.fromEntries(new URLSearchParams(location.search));
const only = (values, keys) => Object.fromEntries(Object.entries(values).filter(([key]) => keys.includes(key)));

function withQuery(path, values) {
  const address = new URL(path, location.href);
  address.search = String(new URLSearchParams(values));
  return address.href;
}

function addressOfView(name, settings) {
  const kept = "model" in settings && settings.model !== following.model ? {} : following;
  return page.pages?.[name] && withQuery(page.pages[name], {...kept, ...settings});
}

function showStatus() {
  const {state, work, reason, cause} = engineLink, {words} = page, status = document.getElementById("status");
  const isBusy = state === "loading" || (work && engineLink.asked.size > 0), usesEngine = views.some((view) => view.states?.some(({live}) => live));
  const text = !usesEngine ? "" : state === "off" ? words[reason].replace("{cause}", () => cause) : isBusy ? work?.doing ?? words.loading : state === "live" ? words.live : "";
  if (!status.firstChild) status.append(element("span"), element("progress"), element("button", {textContent: words.stop, onclick: () => engineLink.end("idle")}));
  const [label, bar, stop] = status.querySelectorAll("*");
  if (label.textContent !== text) label.textContent = text;
  Object.assign(bar, {hidden: !(isBusy && usesEngine), ariaLabel: words.loading});
  work && work.share < 1 ? (bar.value = work.share) : bar.removeAttribute("value");
  stop.hidden = !work?.doing;
  status.dataset.state = isBusy ? "loading" : state;
}

// In an iframe, a link would open the whole site in that small space. `figure` picks one of several charts.
function showAlone(box, figure) {
  const whole = element("a", {href: withQuery("", {...query(), embed: "false"}), target: "_blank", className: "whole", textContent: page.words.whole});
  const chosen = [...box.querySelectorAll("[data-chart]")][figure]?.dataset.chart;
  const others = chosen ? `.Chart:not([data-chart="${CSS.escape(chosen)}"]), .Columns > div:has(.Chart):not(:has([data-chart="${CSS.escape(chosen)}"])) {display: none !important}` : "";
  box.after(whole, element("style", {textContent: others}));
}

async function showTopic(box) {
  const asked = query(), frameKeys = only(asked, OF_THE_FRAME);
  const settings = Object.fromEntries(Object.entries(asked).filter(([key]) => page.keys.includes(key)));
  const remember = (values) => isServed && history.replaceState(null, "", withQuery("", values) + location.hash);
  const share = document.querySelector("#share");
  let scene = settings.scene;
  offerSharing(share, () => ({...(view.asked ?? view.frame.address), ...(scene && {scene})}));
  const view = new SiteView(box, {
    address: addressOfView, follow,
    onScene: (id) => id !== (scene ?? "start") && box.isConnected && (remember({...query(), scene: (scene = id)}), share.refresh()),
    onFrame(frame, byVisitor = true) {
      if ("text" in frame.held) following = only(frame.address, FOLLOWING);
      if (byVisitor) remember({...frame.address, ...frameKeys}), (scene = frame.address.scene);
      share.refresh();
    },
  });
  views = [view];
  following = {...following, ...only(asked, FOLLOWING)};
  await view.open("page", settings);
  if (asked.embed === "true") showAlone(box, asked.figure);
  if (page.formula.length) drawFrame(document.getElementById("formula"), {nodes: page.formula, side: []}, {words: page.words, embedded: true});
  // The first picture comes before the engine's downloads.
  await plotlyLoading;
  if (box.isConnected && view.canGoLive) requestAnimationFrame(() => setTimeout(() => view.worker || view.ask()));
}

function showScore() {
  const asked = [...document.querySelectorAll(".step:has([data-right])")], {words} = page;
  const missed = asked.filter((step) => step.dataset.outcome !== "right");
  if (!document.querySelector(".picked:not(.reveal)")) return;
  const textContent = words.score.replace("{right}", asked.length - missed.length).replace("{count}", asked.length);
  const links = missed.map((step) => element("li", {}, element("a", {href: `#${step.id}`, textContent: step.querySelector("h2").textContent})));
  const again = missed.length ? [element("p", {textContent: words.missed}), element("ul", {}, ...links)] : [];
  document.getElementById("score").replaceChildren(element("h2", {textContent}), ...again);
}

function showStep(step) {
  const box = step.querySelector(".view"), view = box && new SiteView(box, {embedded: true, address: addressOfView});
  step.reveal = (picked) => {
    if (step.dataset.outcome) return;
    step.dataset.outcome = !picked || picked.matches(".reveal") ? "shown" : picked.matches("[data-right]") ? "right" : "wrong";
    picked?.classList.add("picked");
    for (const button of step.querySelectorAll(".choices button")) button.disabled = true;
    showScore();
    if (!box) return;
    box.classList.remove("veiled");
    const after = box.dataset.view.replace(/0$/, "1");
    page.views[after] ? view.open(after) : view.draw();
  };
  for (const button of step.querySelectorAll(".choices button")) button.onclick = () => step.reveal(button);
  if (view) views.push(view);
  return view?.open(box.dataset.view);
}

async function showLesson(steps) {
  await Promise.all(steps.map(showStep));
  const beat = Number(query().beat), step = document.querySelector(`#step-${(beat >> 1) + 1}`);
  if (beat % 2) step?.reveal?.();
  if (beat) step?.scrollIntoView();
  await plotlyLoading;
  if (views.some((view) => view.canGoLive)) engineLink.start(views.find((view) => view.canGoLive && view.frame.held.model)?.frame.held.model);
}

function showGlossary(box) {
  const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  box.oninput = () => {
    for (const row of document.querySelectorAll("tr:has(td)")) row.hidden = !letters(row.textContent).includes(letters(box.value));
    if (isServed) history.replaceState(null, "", withQuery("", box.value ? {term: box.value} : {}));
  };
  box.value = query().term ?? "";
  box.oninput();
}

// The app's links name the language and the lesson in their keys. Here those are files.
function elsewhere() {
  const {lang, lesson, ...rest} = query(), other = document.querySelector(`nav [hreflang="${CSS.escape(lang?.slice(0, 2).toLowerCase() ?? "")}"]`);
  if (other) return withQuery(other.href, lesson ? {lesson, ...rest} : rest);
  return page.lessons?.includes(lesson) && withQuery(`lesson-${lesson}.html`, only(rest, ["beat"]));
}

function showPage() {
  if (elsewhere()) return location.replace(elsewhere());
  [views, shownPath] = [[], location.pathname];
  for (const name of ["present", "embed"]) document.body.classList.toggle(name, query()[name] === "true");
  explainTerms(page.words.terms);
  const topic = document.querySelector("[data-view=page]"), searchBox = document.querySelector("[type=search]");
  if (searchBox) showGlossary(searchBox);
  (topic ? showTopic(topic) : showLesson([...document.querySelectorAll(".step")])).then(showStatus);
  document.querySelector(".print")?.addEventListener("click", () => print());
}

async function follow(address, isBack = false) {
  const response = isServed && (await fetch(address).catch(() => undefined));
  const html = response?.ok && new DOMParser().parseFromString(await response.text(), "text/html");
  const next = html?.getElementById?.("parts") && dataOf(html);
  if (next?.build !== page.build) return isBack ? location.reload() : location.assign(address);
  if (!isBack) history.pushState(null, "", address);
  page = next;
  document.title = html.title;
  document.documentElement.lang = html.documentElement.lang;
  document.body.replaceChildren(...html.body.children);
  scrollTo(0, 0);
  showPage();
}

addEventListener("click", (event) => {
  const link = event.target.closest?.("a[href]");
  if (!event.target.closest?.("nav summary")) for (const menu of document.querySelectorAll("nav details")) menu.open = false;
  if (!link?.href.startsWith(siteRoot) || link.hash || link.download || link.target || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const takesSentence = !link.search && !/(lessons?|glossary)[^/]*$/.test(link.pathname);
  follow(link.hreflang ? withQuery(link.href, query()) : takesSentence ? withQuery(link.href, following) : link.href);
});
addEventListener("popstate", () => location.pathname === shownPath || follow(location.href, true));

// A handout has every answer. Charts keep the width that they were drawn at, and the page is scaled to the paper.
addEventListener("beforeprint", () => {
  for (const step of document.querySelectorAll(".step")) step.reveal?.();
  const main = document.querySelector("main");
  main.style.setProperty("--drawn", `${main.clientWidth}px`);
  main.style.setProperty("--zoom", String(Math.min(1, 690 / main.clientWidth)));
});

let engineWas = engineLink.state;
engineLink.onchange = () => {
  showStatus();
  if (engineWas !== engineLink.state) for (const view of views) if (view.frame) engineLink.state === "off" ? view.draw() : view.mark();
  engineWas = engineLink.state;
};
showPage();
