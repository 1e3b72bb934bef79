// Draws a frame of web/session.py. It knows the kinds of node, and no topic.
//
// The `host` has: act(event) and can(event), for the events of session.py; `words`; and maybe address(page, settings),
// drag(event), onScene(id), `embedded`, and `waiting`, the texts of boxes that still wait for their answer.

function drawChart(box) {
  box.innerHTML = CHART.markup;
  return (node, host) => {
    const stops = (sweep) => sweep.values.map((value) => value === sweep.value || host.can(["set", sweep.key, value]));
    const sweeps = node.sweeps.map((sweep) => {
      const open = stops(sweep), kept = (list) => list.filter((_each, at) => open[at]);
      return {...sweep, values: kept(sweep.values), captions: kept(sweep.captions)};
    });
    const setTriggerValue = (name, event) => {
      if (name === "clicked") return host.act(["click", node.key, event.clicks.at(-1)[1]]);
      event.values.forEach((value, at) => {
        if (value !== sweeps[at].value) host.act(["set", sweeps[at].key, (sweeps[at].value = value)]);
      });
    };
    const data = {
      figure: JSON.stringify({...node.figure, template: CHART.template}), height: node.figure.layout.height, stage: false, sweeps,
      clickable: node.clickable && host.can(["click", node.key, 0]), seen: Infinity, name: node.key, words: host.words,
    };
    box.dataset.chart = node.key;
    showChart({data, parentElement: box, setTriggerValue});
    box.querySelectorAll(".lab-sweep input").forEach((slider, at) => {
      const repaint = slider.oninput;
      slider.disabled = sweeps[at].values.length < 2;
      slider.oninput = () => host.drag?.(["set", sweeps[at].key, sweeps[at].values[slider.value]]) || repaint();
    });
  };
}

function drawPlayer(box) {
  let player, shown, latest;
  box.classList.add("lab-play");
  return (node, host) => {
    latest = node;
    const go = (id) => host.follow(host.address(latest.deeper[id].page, latest.deeper[id].settings));
    player ??= createPlayer(box, {embedded: host.embedded, onScene: host.onScene, onDeeper: host.follow && go});
    const tour = JSON.stringify(node.tour), sameText = shown?.title === node.tour.title;
    if (shown?.tour !== tour) {
      const moment = sameText && shown.scene === node.scene && player.moment();  // a live tour takes over from its record
      if (shown && !sameText && box.isConnected) box.closest(".lab-view").querySelector(":focus")?.blur();  // so that Space plays
      player.load(JSON.parse(tour), node.scene);
      if (moment) player.resume(moment);
    } else if (shown.scene !== node.scene) player.open(node.scene);
    shown = {tour, title: node.tour.title, scene: node.scene};
    setTimeout(player.resize);  // what stands above it may have changed
  };
}

function drawButton(box) {
  const button = box.appendChild(element("button"));
  return (node, host) => {
    const press = ["press", node.key], charts = () => [...box.closest(".lab-view").querySelectorAll("[data-chart]")];
    const saveDrawn = () => saveChart((charts().find((each) => each.dataset.chart === node.chart) ?? charts().at(-1)).querySelector(".lab-plot"), node.file);
    Object.assign(button, {
      innerHTML: node.label, className: node.look, title: node.help ?? "", onclick: node.chart ? saveDrawn : () => host.act(press),
      disabled: node.disabled || (node.chart ? !host.hasChart : !host.can(press)),
    });
  };
}

function drawUpload(box) {
  const input = labelled(box, element("input", {type: "file"}));
  const encoded = (file) => new Promise((resolve) => {
    const reader = Object.assign(new FileReader(), {onload: () => resolve([file.name, String(reader.result).split(",")[1] ?? ""])});
    reader.readAsDataURL(file);
  });
  return (node, host) => {
    box.querySelector("span").textContent = node.label;
    Object.assign(input, {multiple: node.several, disabled: !host.can(["upload", node.key])});
    input.onchange = async () => {
      if (input.files.length) host.act(["upload", node.key, await Promise.all([...input.files].map(encoded))]);
      input.value = "";
    };
  };
}

function drawFolded(box) {
  const [summary, inner] = [element("summary"), element("div")], details = box.appendChild(element("details", {}, summary, inner));
  if (box.matches(".Popover")) {
    const close = () => (details.open = false);
    addEventListener("pointerdown", ({target}) => box.contains(target) || close());
    box.onkeydown = ({key}) => key === "Escape" && (close(), summary.focus());
    details.ontoggle = () => {  // it must not reach past the view's edge
      inner.style.left = "0";
      inner.style.left = `${Math.min(0, box.closest(".lab-view").getBoundingClientRect().right - inner.getBoundingClientRect().right)}px`;
    };
  }
  return (node, host) => {
    summary.innerHTML = node.label;
    const closing = {...host, act: (event) => ((details.open = false), host.act(event))};
    drawNodes(inner, node.nodes, node.closes ? closing : host);
  };
}

function sortBy(heading) {
  const rows = [...heading.closest("table").querySelectorAll("tr:has(td)")], way = heading.ariaSort === "descending" ? 1 : -1;
  const value = (row) => Number(row.cells[heading.cellIndex].textContent);
  for (const each of heading.parentElement.cells) each.ariaSort = each === heading ? (way > 0 ? "ascending" : "descending") : null;
  rows[0].parentElement.append(...rows.sort((first, second) => way * (value(first) - value(second))));
}

function drawHtml(box) {
  let drawn;
  box.onclick = ({target}) => target.matches(".sortable th button") && sortBy(target.parentElement);
  return ({html, fitted}) => {
    box.classList.toggle("fitted", fitted);
    if (drawn === html) return;
    box.innerHTML = drawn = html;
    for (const table of box.querySelectorAll(".lab-table")) table.tabIndex = 0;  // so that a keyboard can scroll it
  };
}

function drawDocument(box) {
  const frame = box.appendChild(element("iframe", {title: "BertViz"}));
  const fit = () => (frame.height = frame.contentDocument.body.scrollHeight + 24);
  frame.onload = () => frame.contentDocument && new ResizeObserver(fit).observe(frame.contentDocument.body);
  return ({html}) => frame.srcdoc === html || (frame.srcdoc = html);
}

const nested = (box) => (node, host) => drawNodes(box, node.nodes, host);
const BLOCKS = {
  Chart: drawChart, Player: drawPlayer, Button: drawButton, Upload: drawUpload, Html: drawHtml, Document: drawDocument,
  Folded: drawFolded, Popover: drawFolded, Section: nested, Row: nested,
  Pointer: (box) => (node, host) => {
    const href = host.address?.(node.page, node.settings);
    box.replaceChildren(...(href ? [element("a", {href, innerHTML: `→ ${node.label}`})] : []));
  },
  Columns: (box) => (node, host) => {
    box.style.alignItems = {top: "start", center: "center", bottom: "end"}[node.align];
    while (box.children.length > node.cells.length) box.lastChild.remove();
    node.widths.forEach((width, at) => ((box.children[at] ?? box.appendChild(element("div"))).style.flexGrow = width));
    node.cells.forEach((cell, at) => drawNodes(box.children[at], cell, host));
  },
  Grid: (box) => (node, host) => {
    const problem = (text) => ({type: "Html", html: element("p", {className: "red", textContent: `↑ ${text}`}).outerHTML});
    drawNodes(box, node.rows.flatMap((nodes, at) => [{type: "Row", nodes}, ...node.problems[at].map(problem)]), host);
  },
};

function built(node) {
  const box = element("div", {className: `${node.type} ${node.place ?? ""}`});
  if (node.key) box.dataset.key = node.key;
  if (!CONTROLS[node.type]) return Object.assign(box, {update: BLOCKS[node.type](box)});
  let host;
  const update = CONTROLS[node.type](box, (value) => host.act(["set", node.key, value]));
  return Object.assign(box, {update: (now, given) => update(now, (value) => (host = given).can(["set", node.key, value]), (host = given))});
}

// An element stays as long as its node does, so that no box loses its focus and no slider is taken from under the hand.
function drawNodes(parent, nodes, host) {
  const counts = {}, before = new Map([...parent.children].map((box) => [box.identity, box]));
  const boxes = nodes.map((node) => {
    const kind = `${node.type} ${node.key ?? ""}`, identity = `${kind} ${(counts[kind] = (counts[kind] ?? 0) + 1)}`;
    return before.get(identity) ?? Object.assign(built(node), {identity});
  });
  for (const box of before.values()) if (!boxes.includes(box)) box.remove();
  boxes.forEach((box, at) => parent.children[at] === box || parent.insertBefore(box, parent.children[at]));
  boxes.forEach((box, at) => box.update(nodes[at], host));
}

function drawFrame(root, frame, host) {
  if (!root.matches(".lab-view")) {
    root.classList.add("lab-view");
    explainTerms(host.words.terms);
    const side = element("details", {className: "lab-side"}, element("summary", {textContent: host.words.settings}), element("div"));
    root.append(side, element("div", {className: "lab-main"}));
    side.open = !host.embedded && root.offsetWidth > 900;
    root.classList.toggle("wide", side.open);
  }
  const [side, main] = root.children, hasChart = (nodes) => nodes.some((node) => node.type === "Chart" || hasChart(node.nodes ?? node.cells?.flat() ?? []));
  host = {...host, hasChart: hasChart(frame.nodes)};
  if (host.hasChart) host.loadPlotly?.();
  side.hidden = !frame.side.length;
  drawNodes(side.lastChild, frame.side, host);
  drawNodes(main, frame.nodes, host);
}
