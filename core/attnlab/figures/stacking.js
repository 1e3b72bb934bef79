// A figure for a phone: its own `narrow` form if it has one, and otherwise its panels one below the other.

const NARROW = 640, PANEL_GAP = 105, LETTER = 7.2;

function wrapped(text, width) {
  const lines = [""], length = (each) => each.replace(/<[^>]*>/g, "").replace(/[\u2e80-\uffef]/g, "..").length;
  for (const word of text.replaceAll("<br>", " ").split(/(?<=[ ，：；、])/)) {
    if (lines.at(-1) && length(lines.at(-1) + word) * LETTER > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.join("<br>");
}

function forAPhone(whole, width) {
  const figure = whole.narrow ?? whole, {data, layout} = figure;
  if (layout.xaxis?.labelalias) layout.xaxis.tickangle = -45;
  const panels = Object.keys(layout).filter((key) => /^yaxis\d*$/.test(key) && layout[key].domain).map((key) => key.slice(5));
  const titled = (each) => each?.annotations?.slice(0, panels.length).filter((title) => title.xref === "paper") ?? [];
  if (!titled(layout).some((title) => title.text) && panels.length < 2) {
    if (layout.legend?.orientation !== "h") return figure;
    const room = 22 * data.filter((trace) => trace.showlegend).length;  // at worst, each entry takes a line
    return {...figure, layout: {...layout, height: layout.height + room, margin: {...layout.margin, t: room + 12}, legend: {...layout.legend, maxheight: 1}}};
  }

  const heights = panels.map((panel) => {
    const [bottom, top] = layout[`yaxis${panel}`].domain;
    return Math.max(90, (top - bottom) * (layout.height - 70));
  });
  const gaps = panels.map((panel) => (layout[`xaxis${panel}`].visible === false ? PANEL_GAP / 2 : PANEL_GAP));
  const total = heights.reduce((sum, each, at) => sum + each + gaps[at], -gaps.at(-1));
  let top = 1;
  const tops = panels.map((panel, at) => {
    const share = heights[at] / total, own = top;
    layout[`xaxis${panel}`].domain = [0, 1];
    layout[`yaxis${panel}`].domain = [Math.max(0, own - share), own];
    for (const {colorbar} of data.filter((trace) => trace.colorbar && (trace.yaxis ?? "y") === `y${panel}`)) {
      Object.assign(colorbar, {x: 1.01, y: own, yanchor: "top", len: share});
    }
    top -= share + gaps[at] / total;
    return own;
  });
  for (const each of [layout, ...(figure.frames ?? []).map((frame) => frame.layout)]) {
    titled(each).forEach((title, at) => {
      Object.assign(title, {x: 0, y: tops[at], font: {size: 14}, text: wrapped(title.text, width - 70)});
    });
  }
  // All legends become one, below the last panel.
  const entries = data.filter((trace) => trace.showlegend);
  for (const trace of [...data, ...(figure.frames ?? []).flatMap((frame) => frame.data)]) delete trace.legend;
  layout.legend = {orientation: "h", x: 0, xref: "container", y: 0, yref: "container", yanchor: "bottom", font: {size: 13}};
  layout.margin = {...layout.margin, t: 44};
  layout.height = total + 110 + 22 * Math.ceil(entries.length / 2);
  return figure;
}

