// Saving a chart as it is on screen: a picture on white, or its numbers.

function saveFile(name, content) {
  const href = URL.createObjectURL(new Blob([content].flat()));
  Object.assign(document.createElement("a"), {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

const fromBase64 = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));

// One page that holds one JPEG picture, at 96 pixels an inch.
function pdfOf(jpeg, width, height, scale) {
  const [across, down] = [width * 0.75, height * 0.75], drawing = `${across} 0 0 ${down} 0 0 cm /Chart Do`;
  const picture = `/Subtype/Image/Width ${width * scale}/Height ${height * scale}/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode`;
  const objects = [
    ["<</Type/Catalog/Pages 2 0 R>>"], ["<</Type/Pages/Kids[3 0 R]/Count 1>>"],
    [`<</Type/Page/Parent 2 0 R/MediaBox[0 0 ${across} ${down}]/Contents 4 0 R/Resources<</XObject<</Chart 5 0 R>>>>>>`],
    [`<</Length ${drawing.length}>>\nstream\n${drawing}\nendstream`], [`<<${picture}/Length ${jpeg.length}>>\nstream\n`, jpeg, "\nendstream"],
  ];
  const parts = ["%PDF-1.4\n"], length = () => parts.reduce((sum, part) => sum + part.length, 0);
  const places = objects.map((object, at) => {
    const place = length();
    parts.push(`${at + 1} 0 obj\n`, ...object, "\nendobj\n");
    return `${String(place).padStart(10, "0")} 00000 n \n`;
  });
  return [...parts, `xref\n0 6\n0000000000 65535 f \n${places.join("")}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n${length()}\n%%EOF\n`];
}

// A row for each point, bar or cell. Where an axis has labels, they stand for its numbers.
function csvOf(plot) {
  const bare = (text) => new DOMParser().parseFromString(String(text ?? "").replaceAll("<br>", " "), "text/html").body.textContent.trim();
  const titles = (plot.layout.annotations ?? []).filter((each) => each.xref === "paper");
  const rows = [["panel", "series", "x", "x_label", "y", "y_label", "value"]];
  for (const trace of plot._fullData) {
    if (trace.marker?.opacity === 0 || trace.opacity === 0 || trace.marker?.color === "rgba(0,0,0,0)") continue;  // it only takes clicks
    const label = (side, value) => {
      const axis = plot._fullLayout[`${side}axis${trace[`${side}axis`].slice(1)}`];
      return bare(axis.labelalias?.[value] ?? axis.ticktext?.[axis.tickvals?.indexOf(value)]);
    };
    const place = (side, at) => trace[side]?.[at] ?? (trace[`${side}0`] ?? 0) + at * (trace[`d${side}`] ?? 1);
    const add = (x, y, value) => rows.push([bare(titles[(trace.xaxis.slice(1) || 1) - 1]?.text), bare(plot.data[trace.index].name), x, label("x", x), y, label("y", y), value]);
    if (trace.type === "heatmap") [...trace.z].forEach((row, y) => row.forEach((z, x) => Number.isFinite(z) && add(place("x", x), place("y", y), z)));
    else [...(trace.y ?? [])].forEach((y, at) => y !== null && add(place("x", at), y, bare(Array.isArray(trace.text) ? trace.text[at] : "")));
  }
  // A spreadsheet would run a text that starts like a formula.
  const cell = (value) => (typeof value === "string" ? `"${value.replace(/^[=+\-@]/, "'$&").replaceAll('"', '""')}"` : value);
  return `\ufeff${rows.map((row) => row.map(cell).join()).join("\r\n")}\r\n`;
}

async function saveChart(plot, name) {
  const kind = name.split(".").at(-1), width = Math.round(plot.offsetWidth), height = Math.round(plot.offsetHeight);
  if (kind === "csv") return saveFile(name, csvOf(plot));
  const font = {...plot.layout.font, family: "Arial, Helvetica, sans-serif"};  // a file lacks the page's font, for which the margins were measured
  const figure = {data: plot.data, layout: {...plot.layout, font, paper_bgcolor: "white"}}, scale = {svg: 1, png: 2, pdf: 4}[kind];
  const image = await window.Plotly.toImage(figure, {format: kind === "pdf" ? "jpeg" : kind, width, height, scale, imageDataOnly: true});
  saveFile(name, kind === "svg" ? image : kind === "png" ? [fromBase64(image)] : pdfOf(fromBase64(image), width, height, scale));
}

function offerSaving(menu, plot, {name, words}) {
  const summary = menu.querySelector("summary");
  Object.assign(summary, {title: words.save, ariaLabel: words.save});
  for (const button of menu.querySelectorAll("button")) {
    button.onclick = () => ((menu.open = false), saveChart(plot, `${name}.${button.textContent.toLowerCase()}`));
  }
}
