// Shots that are laid out as on a sheet of paper, the same way up at any size: products of matrices, and Equation 1.

function layOutProducts(lanes, shot, frame, put) {
  const width = Math.min(frame.width, 900), left = (frame.width - width) / 2, row = Math.min(frame.height / 3, 190);
  const side = Math.min(row - 34, width / 4), card = {w: Math.min(170, width / 4), h: Math.min(70, side * 0.7)}, size = frame.upright ? 18 : 12;
  const [first, second, third] = [0.16, 0.5, 0.84].map((share) => left + share * width);
  lanes.forEach((lane, at) => {
    const y = (frame.height - 3 * row) / 2 + at * row + side / 2 + 4, cell = side / lane.matrix.length, {name, colour} = lane;
    put(at ? `${name}:input` : `input:${shot.focus}`, "card", {x: first, y, ...card, colour: VECTOR_COLOUR, values: lane.vector}, {origin: `input:${shot.focus}`});
    put(`${name}:${shot.focus}`, "card", {x: third, y, ...card, colour, values: lane.result}, {origin: `${name}:frame`, order: 1});
    put(`${name}:frame`, "chip", {x: second, y, w: side + 8, h: side + 8, size: 30, colour, fill: 0.08}, {text: lane.matrix.length ? "" : "W", note: ""});
    lane.matrix.forEach((numbers, down) => numbers.forEach((number, across) => {
      const w = side / numbers.length, place = {x: second - side / 2 + (across + 0.5) * w, y: y - side / 2 + (down + 0.5) * cell};
      put(`${name}:${down}:${across}`, "bar", {...place, w: w - 1, h: cell - 1, colour: number < 0 ? MUTED : colour, opacity: 0.12 + 0.88 * Math.abs(number)});
    }));
    for (const [text, x] of Object.entries({"×": (first + second) / 2, "=": (second + third) / 2})) put(`${name}:${text}`, "text", {x, y, size: 1.7 * size}, {text});
    [first, second, third].forEach((x, part) => {
      const text = lane.captions[part], type = Math.min(size, (size * 0.32 * width) / widthOf(text, size, frame.font));
      put(`${name}:caption:${part}`, "text", {x, y: y + (part === 1 ? side + 8 : card.h) / 2 + 12, size: type}, {text, bold: part > 0, colour: part ? colour : ""});
    });
  });
}

function layOutEquation([equation, words, ...matrices], shot, frame, put, labels) {
  const colours = Object.fromEntries(matrices.map((lane) => [lane.name, lane.colour])), glow = (name) => (!name || equation.lit.includes(name) ? 1 : 0.2);
  const measured = equation.terms.map(([text]) => widthOf(text.replace("_", ""), 1, frame.font) + 0.12);
  const size = Math.min(frame.height / 11, 46, (frame.width - 8) / d3.sum(measured));
  let edge = (frame.width - size * d3.sum(measured)) / 2;
  equation.terms.forEach(([text, name], at) => {
    const x = (edge += size * measured[at]) - (size * (measured[at] - (text.startsWith(" ") && !text.endsWith(" ") ? 0.28 : 0))) / 2;
    put(`equation:${at}`, "text", {x, y: size * 0.65, size, opacity: glow(name)}, {text, bold: true, colour: colours[name]});
  });
  const top = size * 1.5 + 40, row = Math.min(48, (frame.height - top) / labels.length), column = Math.min(170, frame.width / (matrices.length + 1));
  const centre = (at) => frame.width / 2 + (at - matrices.length / 2) * column, gap = Math.min(14, column / 12), h = Math.max(2, row - 2);
  const fitted = (text, most) => Math.min(most, (column - 6) / widthOf(text, 1, frame.font));
  labels.forEach((text, piece) => {
    const place = {y: top + (piece + 0.5) * row, w: column - gap, h}, lit = piece === shot.focus;
    put(`${words.name}:${piece}`, "chip", {...place, x: centre(0), size: fitted(text, Math.min(19, h - 2)), colour: lit ? ACCENT_COLOUR : MUTED, fill: lit ? 0.22 : 0.1}, {text, note: ""});
    matrices.forEach((lane, at) => put(`${lane.name}:${piece}`, "card",
      {...place, x: centre(at + 1), colour: lane.colour, values: lane.values[piece], opacity: glow(lane.name)}, {shares: lane.shares}));
  });
  matrices.forEach((lane, at) => {
    const move = {x: centre(at + 1), opacity: glow(lane.name)};
    put(`${lane.name}:title`, "text", {...move, y: top - 30, size: fitted(lane.label, 19)}, {text: lane.label, bold: true, colour: lane.colour});
    put(`${lane.name}:shape`, "text", {...move, y: top - 11, size: fitted(lane.hint, 15)}, {text: lane.hint});
  });
}

const VECTOR_COLOUR = "#5b7fb5", ACCENT_COLOUR = "#e8590c";
const SHEETS = {Product: layOutProducts, Equation: layOutEquation};
