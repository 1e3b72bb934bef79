// Where each thing of a shot stands. Pieces lie along one axis, and lanes are piled along the other: upwards as in
// Figure 1, or from left to right where the pieces do not fit side by side.

const MUTED = "#8b8f98", GAP = 5, GUTTER = 124, HEADER = 26, THINNEST = 0.5;
const CROWDED = 40, NUMBERED = 5;  // in columns narrower than this, only so many of the largest bars show numbers
const THICKNESS = {  // upright, and sideways
  Vectors: [50, 58], Sign: [24, 16], Numbers: [58, 56], Ribbons: [96, 70], Bars: [168, 120],
};
const spectrum = d3.piecewise(d3.interpolateHcl, ["#12a5a0", "#2f80ed", "#9b51e0", "#e5489b", "#f2711c", "#d9a400"]);
const ruler = document.createElement("canvas").getContext("2d");

function widthOf(text, size, font) {
  ruler.font = `600 ${size}px ${font}`;
  return ruler.measureText(text).width;
}

function columnsOf(widths, from, room, widest) {
  const equal = d3.max(widths) * widths.length <= room, slack = (room - d3.sum(widths)) / widths.length;
  const spans = widths.map((each) => (equal ? Math.min(widest, room / widths.length) : each + slack));
  let edge = from + (room - d3.sum(spans)) / 2;
  return {start: edge, spans, at: spans.map((each) => (edge += each) - each / 2), least: d3.min(spans)};
}

// What all shots share at this size. `tallest` is the height that the window leaves.
function measure(tour, width, tallest, font) {
  const rows = Object.entries(tour.rows), each = (make) => Object.fromEntries(rows.map(([name, row]) => [name, make(row, name)]));
  const needs = (row, size) => row.labels.map((label, at) =>
    Math.max(widthOf(label, size, font), widthOf(row.notes[at], 11, font), 14) + size * 0.5 + 6);
  const room = width - GUTTER;
  if (width >= 560 && rows.every(([, row]) => row.labels.length * 16 <= room)) {
    const sizes = each((row) => [24, 22, 20, 18, 16, 15].find((size) => d3.sum(needs(row, size)) <= room));
    const size = Math.min(sizes.read ?? 20, sizes.written ?? 20);
    const columns = each((row, name) => {
      const own = Math.min(size, sizes[name] ?? Math.min(17, Math.max(13, room / row.labels.length - 6)));
      if (sizes[name]) return {...columnsOf(needs(row, own), GUTTER, room, 150), size: own, thick: size + 28};
      // Its labels do not fit side by side, so they stand on end.
      const thick = Math.min(96, d3.max(row.labels, (label) => widthOf(label, own, font)) + 14);
      return {...columnsOf(row.labels.map(() => 1), GUTTER, room, 150), size: own, thick, turned: true};
    });
    return {upright: true, width, height: tallest, size, font, columns, words: (row) => columns[row].thick};
  }
  const most = d3.max(rows, ([, row]) => row.labels.length);
  const height = Math.max(Math.min(tallest, most * 52 + HEADER), most * 21 + HEADER, 300);
  const columns = each((row) => columnsOf(row.labels.map(() => 1), HEADER, height - HEADER, 52));
  const small = Math.min(16, (height - HEADER) / most - 7), across = each((row) => Math.min(width / 4, d3.max(needs(row, small))));
  return {upright: false, width, height, size: small, font, columns, words: (row) => across[row]};
}

// Each lane's start and thickness. Ribbons take the room that is left.
function pile(lanes, frame) {
  const room = (frame.upright ? frame.height : frame.width) - GAP * (lanes.length + 1);
  const wish = lanes.map((lane) => THICKNESS[lane.kind]?.[frame.upright ? 0 : 1] ?? 0);
  const fixed = d3.sum(lanes, (lane) => (lane.kind === "Words" ? frame.words(lane.row) : 0));
  const flows = lanes.filter((lane) => lane.kind === "Ribbons").length;
  const scale = Math.min(flows ? Math.max(1, frame.height / 480) : 1.6, (room - fixed) / d3.sum(wish));
  const spare = Math.min(420, (room - fixed - scale * d3.sum(wish)) / flows);
  const sizes = lanes.map((lane, at) =>
    (lane.kind === "Words" ? frame.words(lane.row) : wish[at] * scale + (lane.kind === "Ribbons" ? spare : 0)));
  let edge = GAP + (room - d3.sum(sizes)) / 2;
  return sizes.map((size) => ({from: (edge += size + GAP) - size - GAP, size}));
}

// A map from each thing's key to its shape. All that is in a shape's `move` glides to the next shot.
function layOut(tour, shot, frame, hover) {
  const shapes = new Map(), lanes = shot.lanes.map((number) => tour.lanes[number]), {upright} = frame;
  const known = (row, at) => !tour.rows[row].grows || shot.written < 0 || at < shot.written;
  const taker = lanes.find((lane) => lane.kind === "Ribbons");
  const asked = hover && hover.row === taker?.row && known(hover.row, hover.at) &&
    Object.values(taker.weights).some((weights) => d3.sum(weights[hover.at]));
  const focus = asked ? hover.at : shot.focus;
  const point = (along, up) => (upright ? {x: along, y: frame.height - up} : {x: up, y: along});
  const box = (along, up, wide, thick) => ({...point(along, up), ...(upright ? {w: wide, h: thick} : {w: thick, h: wide})});
  const put = (key, type, move, rest = {}) => shapes.set(key, {key, type, move: {opacity: 1, ...move}, ...rest});
  const fitted = (text, size, room) => Math.min(size, (size * room) / Math.max(1, widthOf(text, size, frame.font)));
  const colourOf = (row, at) => spectrum(at / Math.max(1, tour.rows[row].labels.length - 1));
  const left = d3.min(lanes, (lane) => frame.columns[lane.row].start);

  function eachPiece(lane, draw) {
    const {at, spans} = frame.columns[lane.row];
    at.forEach((along, piece) => {
      const rest = {origin: `${lane.origin}:${piece}`, order: piece / at.length};
      if (!lane.focused || piece === focus) draw(piece, along, spans[piece], rest);
    });
  }

  function chip(key, place, text, note, looks, rest) {
    const roomy = note && place.h >= 30 && !rest.turned, size = fitted(text, rest.size ?? frame.size, (rest.turned ? place.h : place.w) - 6);
    put(key, "chip", {...place, size, colour: MUTED, fill: 0.1, ...looks}, {text, note: roomy ? note : "", ...rest});
  }

  function runningText(lane) {
    const size = frame.upright ? 44 : 30, lines = [[]], widths = lane.running.map((text) => widthOf(text, size, frame.font));
    lane.running.forEach((text, at) => {
      const end = lane.running.findIndex((other, later) => later > at && other.startsWith(" "));
      const word = d3.sum(widths.slice(at, end < 0 ? undefined : end));
      const used = d3.sum(lines.at(-1), (each) => widths[each]);
      if (used && used + (text.startsWith(" ") ? word : widths[at]) > frame.width - 20) lines.push([]);
      lines.at(-1).push(at);
    });
    lines.forEach((line, number) => {
      let x = (frame.width - d3.sum(line, (at) => widths[at])) / 2;
      const y = frame.height / 2 + (number - (lines.length - 1) / 2) * size * 1.35;
      for (const at of line) {
        const text = lane.running[at].trim(), w = widthOf(text, size, frame.font);
        const move = {x: (x += widths[at]) - w / 2, y, w, h: size, size, colour: MUTED, fill: 0};
        if (text) put(`${lane.name}:${at}`, "chip", move, {text, note: ""});
      }
    });
  }

  const DRAW = {
    Words(lane, from, size) {
      if (lane.running.length) return runningText(lane);
      const row = tour.rows[lane.row];
      eachPiece(lane, (piece, along, span, rest) => {
        const place = box(along, from + size / 2, span - (upright && span > 40 ? 6 : 3), size), key = `${lane.name}:${piece}`;
        if (piece < lane.first) return;
        if (!known(lane.row, piece)) {
          const asks = lane.asks && piece === shot.written, looks = asks ? {colour: tour.accent, fill: 0.2} : {};
          return chip(`${key}:empty`, place, asks ? "?" : "", "", looks, {hatched: !asks, order: rest.order});
        }
        const lit = piece === focus && lane.row === taker?.row || (hover?.row === lane.row && hover.at === piece);
        const looks = lit ? {colour: tour.accent, fill: 0.22} : lane.tinted ? {colour: colourOf(lane.row, piece), fill: 0.2} : {};
        const dropped = lane.origin === "bars" ? {origin: piece === (shot.written < 0 ? row.labels.length : shot.written) - 1 && "chosen", order: 0} : {};
        chip(key, place, row.labels[piece], lane.notes[piece] ?? row.notes[piece], looks, {...rest, ...dropped, dashed: row.marks[piece], size: frame.columns[lane.row].size, turned: frame.columns[lane.row].turned});
      });
    },

    Vectors(lane, from, size) {
      const wide = Math.min(frame.columns[lane.row].least - (upright ? 8 : 3), 104);
      eachPiece(lane, (piece, along, _span, rest) => put(`${lane.name}:${piece}`, "card",
        {...box(along, from + size / 2, wide, size), colour: lane.colour, values: lane.values[piece]}, rest));
    },

    Sign(lane, from, size) {
      const text = upright ? lane.sign : lane.sign.replace("↑", "→");
      eachPiece(lane, (piece, along) =>
        put(`${lane.name}:${piece}`, "text", {...point(along, from + size / 2), size: Math.min(22, size), opacity: 0.6}, {text}));
    },

    Numbers(lane, from, size) {
      const values = lane.values[focus], texts = lane.texts[focus], least = frame.columns[lane.row].least;
      const low = Math.min(0, ...values), high = Math.max(1e-9, ...values), label = upright ? 22 : 36;
      const up = d3.scaleLinear().domain([low, high]).range([from, from + size - label]);
      const largest = d3.range(values.length).filter((at) => texts[at]).sort((a, b) => values[b] - values[a]).slice(0, NUMBERED);
      eachPiece(lane, (piece, along, span, {order}) => {
        if (low < 0) put(`${lane.name}:${piece}:zero`, "bar", {...box(along, up(0), span, 1), colour: MUTED});
        const [zero, end] = [up(0), up(values[piece])], best = values[piece] === Math.max(...values.filter((_, at) => texts[at]));
        const bar = box(along, (zero + end) / 2, Math.min(34, least * 0.5), Math.max(1, Math.abs(end - zero)));
        if (!texts[piece]) return;
        put(`${lane.name}:${piece}`, "bar", {...bar, colour: values[piece] < 0 ? MUTED : lane.colour, opacity: best ? 1 : 0.55}, {flat: box(along, zero, 20, 0), order});
        if (upright && least < CROWDED && !largest.includes(piece)) return;
        const type = upright ? Math.max(12, fitted("−00.0", best ? 20 : 16, least)) : 13;
        put(`${lane.name}:${piece}:text`, "text", {...point(along, Math.max(zero, end) + label / 2), size: type}, {text: texts[piece], bold: best, order});
      });
    },

    Ribbons(lane, from, size) {
      const givers = frame.columns[lane.giver], takers = frame.columns[lane.row], heads = Object.entries(lane.weights);
      const full = Math.min(givers.least, takers.least, 110) * 0.8, pointed = !asked && hover?.row === lane.giver && !lane.focused;
      takers.at.forEach((along, piece) => {
        if (piece !== focus && (lane.focused || !known(lane.row, piece))) return;
        let edge = along - full / 2;
        givers.at.forEach((start, giver) => heads.forEach(([head, weights], place) => {
          const share = weights[piece][giver], width = lane.threads ? 1.5 * share : (full * share) / heads.length;
          const end = lane.threads ? along : (edge += width) - width / 2;
          const strong = pointed ? giver === hover.at : piece === focus, alone = pointed || focus >= 0;
          if (width < THINNEST) return;
          const beside = ((place + 0.5) / heads.length - 0.5) * full;
          put(`${lane.name}:${head}:${piece}:${giver}`, "ribbon", {
            start: start + beside, end, from: from - GAP + 1, to: from + size + GAP - 1, width, grown: 1,
            colour: lane.colours[head] ?? colourOf(lane.giver, giver),
            opacity: strong ? 0.8 : alone ? 0.1 : 0.3 + 0.45 * Math.sqrt(share),
          }, {backwards: lane.backwards, streams: strong && !lane.threads && width > 3, order: piece / takers.at.length});
        }));
      });
    },

    Bars(lane, from, size) {
      const room = upright ? frame.width - GUTTER : frame.height - HEADER, span = Math.min(upright ? 130 : 62, room / lane.pieces.length);
      lane.pieces.forEach((piece, at) => {
        const along = (upright ? GUTTER : HEADER) + room / 2 + (at - (lane.pieces.length - 1) / 2) * span;
        const chosen = at === lane.chosen, colour = chosen ? lane.colour : MUTED, across = upright ? along : along + 12;
        const [base, longest, wide] = upright ? [from + 50, size - 72, span * 0.55] : [from + 6, size - 46, 16];
        const bar = (chance) => box(across, base + (chance * longest) / 2, wide, Math.max(1.5, chance * longest));
        const place = upright ? box(along, from + 30, span - 8, 32) : box(along - 12, from + size / 2 + 3, 24, size - 6);
        chip(`bars:${at}:piece`, place, piece, "", {colour, fill: chosen ? 0.22 : 0.08}, {size: Math.min(frame.size, 19), chosen});
        put(`bars:${at}`, "bar", {...bar(lane.chances[at]), colour}, {flat: bar(0)});
        if (lane.before.length) put(`bars:${at}:before`, "bar", {...bar(lane.before[at]), colour}, {outline: true});
        const top = base + Math.max(lane.chances[at], lane.before[at] ?? 0) * longest + (upright ? 13 : 21);
        put(`bars:${at}:text`, "text", {...point(across, top), size: upright ? 18 : 14}, {text: lane.texts[at], bold: chosen});
      });
    },
  };

  if (SHEETS[lanes[0].kind]) {
    SHEETS[lanes[0].kind](lanes, shot, frame, put, tour.rows[lanes[0].row].labels);
    return shapes;
  }
  pile(lanes, frame).forEach(({from, size}, at) => {
    const lane = lanes[at], rest = {text: lane.label, bold: true, colour: lane.colour === MUTED ? "" : lane.colour};
    DRAW[lane.kind](lane, from, size);
    if (!lane.label) return;
    const {x, y} = point(upright ? left - 10 : HEADER / 2, from + size / 2), hinted = upright && lane.hint;
    const type = fitted(lane.label, upright ? 18 : 13, upright ? GUTTER - 14 : size + 2 * GAP);
    put(`${lane.name}:label`, "text", {x, y: y - (hinted ? 9 : 0), size: type}, {...rest, end: upright});
    if (hinted) put(`${lane.name}:hint`, "text", {x, y: y + 11, size: fitted(lane.hint, 14, GUTTER - 10)}, {text: lane.hint, end: true});
  });
  return shapes;
}

// The piece under a point, with what its lanes say of it.
function pieceAt(tour, shot, frame, x, y) {
  const lanes = shot.lanes.map((number) => tour.lanes[number]), [along, up] = frame.upright ? [x, frame.height - y] : [y, x];
  const lane = lanes[pile(lanes, frame).findIndex(({from, size}) => from - GAP <= up && up <= from + size + GAP)];
  if (!lane || SHEETS[lanes[0].kind] || lane.kind === "Ribbons" || lane.kind === "Bars" || lane.running?.length) return;
  const {at: centres, spans} = frame.columns[lane.row], at = centres.findIndex((each, at) => Math.abs(each - along) <= spans[at] / 2);
  if (at < (lane.first ?? 0) || (tour.rows[lane.row].grows && shot.written >= 0 && at >= shot.written)) return;
  const tips = lanes.filter((each) => each.row === lane.row).map((each) => each.tips[at]).filter(Boolean);
  return {row: lane.row, at, title: tour.rows[lane.row].labels[at], tips};
}
