// Draws the views of a static page. views.py says what a node is, and packing.py how the parts are stored.

const parts = JSON.parse(document.getElementById("parts").textContent);
const opened = (value) => (value?.$ === undefined ? value : parts[value.$]);

function unpacked(part) {
  const value = opened(part);
  if (Array.isArray(value)) return value.map(unpacked);
  return value && typeof value === "object" ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, unpacked(each)])) : value;
}

const {views, template, chartMarkup} = opened(parts.at(-1));

function drawChart(element, node, go) {
  element.innerHTML ||= opened(chartMarkup);
  const data = {
    figure: JSON.stringify({...node.figure, template: unpacked(template)}), height: node.figure.layout.height, stage: false,
    clickable: node.clicks.length > 0, sweeps: node.sliders, missing: "",
  };
  showChart({data, parentElement: element, setTriggerValue: (name, event) => name === "clicked" && go(node.clicks[event.clicks.at(-1)[1]])});
  // Each stop is a state, so the finding follows the handle too.
  element.querySelectorAll(".lab-sweep input").forEach((slider, at) => {
    slider.oninput = () => go(node.sliders[at].values[slider.value]);
    slider.onchange = null;
  });
}

function drawTour(element, {tour, scene}) {
  element.className = "lab-play";
  element.player ??= createPlayer(element, {embedded: Boolean(element.closest(".step"))});
  element.player.load(tour, scene);
}

// An element stays while its kind does, so that a slider is not taken from under the hand.
function drawNodes(parent, nodes, go) {
  nodes.forEach((node, at) => {
    const kind = node.chart ? `chart ${node.chart}` : node.cells ? `cells ${node.cells.length}` : Object.keys(node)[0];
    let element = parent.children[at];
    if (element?.kind !== kind) {
      const before = element;
      element = Object.assign(document.createElement("div"), {kind});
      before ? before.replaceWith(element) : parent.append(element);
    }
    if (node.chart) drawChart(element, node, go);
    else if (node.tour) drawTour(element, node);
    else if (node.cells) {
      element.className = "columns";
      node.cells.forEach((_cell, column) => {
        (element.children[column] ?? element.appendChild(document.createElement("div"))).style.flexGrow = node.widths[column];
      });
      node.cells.forEach((cell, column) => drawNodes(element.children[column], cell, go));
    } else if (element.drawn !== node.html) element.innerHTML = element.drawn = node.html;
  });
  while (parent.children.length > nodes.length) parent.lastChild.remove();
}

function showView(element, name) {
  const states = opened(opened(views)[name]);
  const go = (state) => drawNodes(element, unpacked(states[state]), go);
  if (states) go(0);
}

for (const section of document.querySelectorAll(".chosen")) {
  const menus = [...section.querySelectorAll("select")];
  const show = () => showView(section.querySelector(".view"), menus.map((menu) => menu.value).join(" "));
  section.querySelector(".menus").onchange = show;
  show();
}

const reveals = [...document.querySelectorAll(".step .view")].map((view) => {
  const step = view.closest(".step");
  const reveal = (picked) => {
    if (step.dataset.outcome) return;
    step.dataset.outcome = !picked || picked.matches(".reveal") ? "shown" : picked.matches("[data-right]") ? "right" : "wrong";
    picked?.classList.add("picked");
    for (const button of step.querySelectorAll(".choices button")) button.disabled = true;
    view.classList.remove("veiled");
    showView(view, `${view.dataset.step} 1`);
  };
  for (const button of step.querySelectorAll(".choices button")) button.onclick = () => reveal(button);
  showView(view, `${view.dataset.step} 0`);
  return reveal;
});

// A handout has every answer. Charts keep the width that they were drawn at, and the page is scaled to the paper.
addEventListener("beforeprint", () => {
  reveals.forEach((reveal) => reveal());
  const main = document.querySelector("main");
  main.style.setProperty("--drawn", `${main.clientWidth}px`);
  main.style.setProperty("--zoom", String(Math.min(1, 690 / main.clientWidth)));
});
document.querySelector(".print")?.addEventListener("click", () => print());

const searchBox = document.querySelector("[type=search]");
searchBox?.addEventListener("input", () => {
  const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  for (const row of document.querySelectorAll("tr:has(td)")) row.hidden = !letters(row.textContent).includes(letters(searchBox.value));
});
