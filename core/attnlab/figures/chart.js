// A chart with its sliders. `showChart` is called again, on the same elements, whenever the data changes.

const AT_ONCE = {mode: "immediate", frame: {duration: 0, redraw: true}, transition: {duration: 0}};

const PATIENCE = 15000;  // milliseconds

// It goes on waiting after it has said so, since a phone on a crowded network may only be slow.
async function plotlyLoaded(plot) {
  const notice = plot.parentElement.previousElementSibling, since = Date.now();
  while (!window.Plotly) {
    if (notice.hidden && Date.now() - since > PATIENCE) Object.assign(notice, {hidden: false, textContent: plot.given.words.missing});
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  notice.hidden = true;
  return window.Plotly;
}

const STAGE_ZOOM = 1.35, STAGE_LEAST = 260;

function enlarged(key, value) {
  if (key === "margin") return {...value, t: value.t * STAGE_ZOOM};
  return key.endsWith("font") && value?.size ? {...value, size: value.size * STAGE_ZOOM} : value;
}

const isNarrow = (plot) => plot.offsetWidth > 0 && innerWidth <= NARROW;

// On stage, the chart takes whatever the rest of the page leaves of the window.
function fit(plot) {
  if (plot.narrow !== undefined && plot.narrow !== isNarrow(plot) && plot.offsetWidth) return draw(plot);
  const page = plot.closest("ST_PAGE");
  if (plot.given.stage && page && !plot.narrow) {
    plot.style.height = `${Math.max(STAGE_LEAST, innerHeight - page.offsetHeight + plot.offsetHeight)}px`;
  }
  const size = {width: plot.offsetWidth, height: plot.offsetHeight}, drawn = plot._fullLayout;
  if (drawn && size.width && (size.width !== drawn.width || size.height !== drawn.height)) {
    window.Plotly.relayout(plot, size);
  }
}

// Plotly's own click names the point that was last hovered, which after a quick move is the one before.
function barAt(plot, {clientX: x, clientY: y}) {
  const under = ({left, right, top, bottom}) => left <= x && x <= right && top <= y && y <= bottom;
  return [...plot.querySelectorAll(".barlayer .point")].findLast((bar) => under(bar.getBoundingClientRect()))?.__data__.i;
}

// A second event would stop the run for the first and undo it, so clicks wait until the page has answered.
function sendClicks(plot) {
  const last = plot.clicks?.at(-1)?.[0];
  const waiting = plot.sent?.last > plot.given.seen && Date.now() - plot.sent.at < PATIENCE;
  if (!last || last === plot.sent?.last || waiting) return;
  plot.sent = {last, at: Date.now()};
  plot.send("clicked", {clicks: plot.clicks});
}

function listen(plot) {
  let pressed;
  plot.addEventListener("pointerdown", (event) => (pressed = event.button === 0 && event), true);
  addEventListener("pointercancel", () => (pressed = undefined), true);
  addEventListener("pointerup", (event) => {
    const still = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) < 10;
    const index = still && plot.given.clickable ? barAt(plot, event) : undefined;
    pressed = undefined;
    if (index === undefined) return;
    const clicks = plot.clicks ?? [];
    plot.clicks = [...clicks.slice(-30), [Math.max(Date.now(), (clicks.at(-1)?.[0] ?? 0) + 1), index]];
    sendClicks(plot);
  }, true);
  // Plotly never sees a finger, so a swipe scrolls the page.
  for (const name of ["touchstart", "touchmove", "touchend"]) {
    plot.parentElement.addEventListener(name, (event) => event.stopPropagation(), {capture: true, passive: true});
  }
  const later = () => requestAnimationFrame(() => fit(plot)), watcher = new ResizeObserver(later);
  for (const each of [plot, plot.closest("ST_PAGE")]) if (each) watcher.observe(each);
  addEventListener("resize", later);
}

async function draw(plot) {
  const first = plot.narrow === undefined;
  plot.narrow = isNarrow(plot);
  const Plotly = await plotlyLoaded(plot);
  const whole = JSON.parse(plot.given.figure, plot.given.stage && !plot.narrow ? enlarged : undefined);
  const {data, layout, frames} = plot.narrow ? forAPhone(whole, plot.offsetWidth) : whole;
  if (plot.narrow || !plot.given.stage) plot.style.height = `${layout.height}px`;
  if (plot.offsetWidth) Object.assign(layout, {width: plot.offsetWidth, height: plot.offsetHeight});
  layout.template = whole.template;
  await Plotly.react(plot, {data, layout, frames, config: {displayModeBar: false, showTips: false}});
  if (first) listen(plot);
  describe(plot);
  fit(plot);
}

function connectSlider(label, plot, sweep, send) {
  const slider = label.querySelector("input");
  const caption = () => {
    label.querySelector("output").textContent = sweep.captions[slider.value];
    slider.setAttribute("aria-valuetext", sweep.captions[slider.value]);
  };
  // A frame that the next one overtakes is rejected, which is no error.
  const paint = () => window.Plotly?.animate(plot, [sweep.prefix + sweep.values[slider.value]], AT_ONCE).catch(() => {});
  slider.max = sweep.values.length - 1;
  slider.setAttribute("aria-label", sweep.label);
  // The answer to an earlier release must not pull the handle from under the user's hand.
  const outdated = slider.matches(":focus") && slider.sent !== undefined && slider.sent !== sweep.value;
  if (!slider.matches(":active") && !outdated) {
    slider.value = sweep.values.indexOf(sweep.value);
    slider.sent = undefined;
  }
  caption();
  slider.oninput = () => {
    caption();
    paint();
  };
  slider.onchange = () => {
    slider.sent = sweep.values[slider.value];
    send();
  };
}

// For a screen reader: the chart's own titles, and the finding that is computed from what it shows.
function describe(plot) {
  const titles = [...plot.querySelectorAll(".gtitle, .annotation-text")].slice(0, 4).map((each) => each.textContent);
  const finding = (plot.closest(".lab-view") ?? document)?.querySelector(".answer")?.textContent;
  plot.ariaLabel = [plot.given.words.chart, ...titles, finding].filter(Boolean).join(". ");
}

function showChart({data, parentElement, setTriggerValue}) {
  const plot = parentElement.querySelector(".lab-plot");
  const changed = plot.given?.figure !== data.figure || plot.given.stage !== data.stage;
  plot.given = data;
  plot.ariaLabel ||= data.words.chart;
  plot.send = setTriggerValue;
  plot.toggleAttribute("data-clickable", data.clickable);
  offerSaving(parentElement.querySelector(".lab-save"), plot, data);
  setTimeout(describe, 0, plot);  // once the finding is drawn too
  plot.style.height ||= `${data.height}px`;
  if (changed) draw(plot);
  setTimeout(sendClicks, 0, plot);  // once the widgets of this answer have their new values
  const row = parentElement.querySelector(".lab-sweeps");
  if (row.children.length !== data.sweeps.length) {
    row.innerHTML = "<label class='lab-sweep'><output></output><input type='range'></label>".repeat(data.sweeps.length);
  }
  const values = () => data.sweeps.map((sweep, at) => sweep.values[row.children[at].lastChild.value]);
  data.sweeps.forEach((sweep, at) => connectSlider(row.children[at], plot, sweep, () => setTriggerValue("released", {values: values()})));
}
