// Drawing shapes as SVG, at any moment between two shots.

const within = (progress, from, to) => d3.easeCubicInOut(Math.max(0, Math.min(1, (progress - from) / (to - from))));

// One child of `parent` for each of `data`.
function children(parent, tag, data, key, inside = "") {
  const bound = d3.select(parent).selectAll(() => parent.children).data(data, key);
  bound.exit().remove();
  return bound.enter().append(tag).html(inside).merge(bound);
}

// How a new thing looks before it arrives: at the place that it comes from, if there is one.
function unborn(shape, before) {
  if (shape.type === "ribbon") return {...shape.move, grown: 0};
  if (shape.flat) return {...shape.move, ...shape.flat};
  const chosen = shape.origin === "chosen", origin = chosen ? [...before.values()].find((each) => each.chosen) : before.get(shape.origin);
  const {x, y, w, h} = (origin ?? shape).move;
  return {...shape.move, x, y, w, h, opacity: chosen && origin ? 1 : 0};
}

// A function from progress, 0 to 1, to the shapes at that moment.
function between(before, after) {
  const leaving = [...before.values()].filter(({key}) => !after.has(key));
  const glides = [...after.values()].map((shape) => {
    const old = before.get(shape.key), glide = d3.interpolateObject(old?.move ?? unborn(shape, before), shape.move);
    const start = old || shape.origin === "chosen" ? 0 : (shape.type === "ribbon" ? 0.3 : 0.1) + 0.25 * (shape.order ?? 0);
    const end = old ? 0.7 : Math.min(1, start + 0.65);
    return (progress) => ({...(old && progress < 0.35 ? old : shape), move: glide(within(progress, start, end))});
  });
  const fading = (progress) => leaving.map((shape) =>
    ({...shape, move: {...shape.move, opacity: shape.move.opacity * (1 - within(progress, 0, 0.3))}}));
  return (progress) => (progress >= 1 ? [...after.values()] : [...(progress < 0.3 ? fading(progress) : []), ...glides.map((each) => each(progress))]);
}

// One edge of a ribbon as far as it has grown: the first part of a Bézier curve, by de Casteljau's rule.
function curve({move, backwards}, beside, frame) {
  const across = move.end - move.start, slant = across / Math.hypot(across, move.to - move.from);
  const middle = (move.from + move.to) / 2 - 1.1 * slant * beside;  // or a slanting ribbon would look thinner than it is
  const mix = (a, b) => a.map((each, at) => each + (b[at] - each) * move.grown);
  const points = [[move.start, move.from], [move.start, middle], [move.end, middle], [move.end, move.to]]
    .map(([along, up]) => (frame.upright ? [along + beside, frame.height - up] : [up, along + beside]));
  const [a, b, c, d] = backwards ? points.reverse() : points;
  const ab = mix(a, b), bc = mix(b, c), abc = mix(ab, bc);
  return [a, ab, abc, mix(abc, mix(bc, mix(c, d)))].map((each) => each.map((number) => number.toFixed(1)).join());
}

function ribbonPath(shape, frame) {
  const one = curve(shape, -shape.move.width / 2, frame), other = curve(shape, shape.move.width / 2, frame).reverse();
  return `M${one[0]}C${one.slice(1).join(" ")}L${other[0]}C${other.slice(1).join(" ")}Z`;
}

function barsPath({move: {w, h, values}, shares}) {
  const step = (w - 8) / values.length, width = step * 0.78, unsigned = shares || values.every((each) => each >= 0) && values.length > 12;
  const [zero, tallest] = unsigned ? [h / 2 - 3, h - 6] : [0, h / 2 - 2];
  return values.map((each, at) =>
    `M${(4 - w / 2 + (at + 0.11) * step).toFixed(1)},${zero}h${width.toFixed(1)}v${(-each * tallest - 0.4).toFixed(1)}h${(-width).toFixed(1)}z`).join("");
}

const centred = (rects) => rects.attr("x", ({move}) => -move.w / 2).attr("y", ({move}) => -move.h / 2)
  .attr("width", ({move}) => move.w).attr("height", ({move}) => move.h);

// W_Q and d_k get their subscripts.
function write({text}) {
  if (this.written === text) return;
  this.written = text;
  const parts = text.split(/(?<=\b[Wd])_([QKVk])/);
  children(this, "tspan", parts).text((part) => part).attr("dy", (_part, at) => at && (at % 2 ? "0.35em" : "-0.245em"))
    .attr("font-size", (_part, at) => (at % 2 ? "70%" : null));
}

const PAINT = {
  ribbon: {
    parts: "<path/>",
    paint: (groups, frame) => groups.select("path").attr("d", (shape) => ribbonPath(shape, frame)).attr("fill-opacity", ({move}) => move.opacity),
  },
  stream: {
    parts: "<path/>",
    paint(groups, frame) {
      const line = (shape) => ((points) => `M${points[0]}C${points.slice(1).join(" ")}`)(curve(shape, 0, frame));
      groups.select("path").attr("d", line).attr("stroke-width", ({move}) => Math.min(7, 1.5 + move.width / 7));
    },
  },
  bar: {
    parts: "<rect rx='3'/>",
    paint: (groups) => centred(groups.classed("outline", (shape) => shape.outline).select("rect")),
  },
  card: {
    parts: "<rect rx='7'/><path/>",
    paint(groups) {
      centred(groups.select("rect"));
      groups.select("path").attr("d", barsPath);
    },
  },
  chip: {
    parts: "<rect rx='9'/><text/><text class='note'/>",
    paint(groups) {
      groups.classed("dashed", (shape) => shape.dashed).classed("hatched", (shape) => shape.hatched);
      centred(groups.select("rect")).attr("fill-opacity", ({move}) => move.fill).attr("stroke-opacity", ({move}) => move.fill * 4);
      groups.select("text").text((shape) => shape.text).attr("font-size", ({move}) => move.size).attr("y", (shape) => (shape.note ? -7 : 0))
        .attr("transform", (shape) => (shape.turned && shape.text.length > 1 ? "rotate(-90)" : null));
      groups.select(".note").text((shape) => shape.note).attr("y", ({move}) => move.size / 2 + 3);
    },
  },
  text: {
    parts: "<text/>",
    paint: (groups) => groups.classed("bold", (shape) => shape.bold).classed("end", (shape) => shape.end)
      .select("text").each(write).attr("font-size", ({move}) => move.size).style("fill", (shape) => shape.colour || null),
  },
};

function paintShapes(svg, shapes, frame) {
  for (const [type, {parts, paint}] of Object.entries(PAINT)) {
    const own = shapes.filter((shape) => (type === "stream" ? shape.streams : shape.type === type));
    const groups = children(svg.querySelector(`.${type}s`), "g", own, (shape) => shape.key, parts).attr("data-key", (shape) => shape.key)
      .attr("fill", ({move}) => move.colour).attr("stroke", ({move}) => move.colour);
    if (type !== "ribbon") groups.attr("opacity", ({move}) => move.opacity);
    if (type !== "ribbon" && type !== "stream") groups.attr("transform", ({move}) => `translate(${move.x},${move.y})`);
    paint(groups, frame);
  }
}

// The small Figure 1: each stack's blocks from the bottom up, a frame around its layer, and the wire between.
function drawFigure(svg, stacks) {
  const tallest = d3.max(stacks, (blocks) => blocks.length), y = (row) => (tallest - 1 - row) * 19 + 4;
  const x = (stack) => (stacks.length > 1 ? 8 + 56 * stack : 36);
  svg.attr("viewBox", `0 0 112 ${tallest * 19 + 2}`).html("");
  stacks.forEach((blocks, stack) => {
    const [first, last] = [blocks.findIndex((each) => each.layer), blocks.findLastIndex((each) => each.layer)];
    svg.append("path").attr("d", `M${x(stack) + 20},${y(0)}V${y(blocks.length - 1)}`);
    svg.append("path").attr("class", "layer").attr("d", `M${x(stack) - 4},${y(last) - 3}h48V${y(first) + 16}h-48z`);
    children(svg.append("g").node(), "rect", blocks).attr("x", x(stack)).attr("y", (_block, row) => y(row))
      .attr("width", 40).attr("height", 13).attr("rx", 3).style("--fill", (block) => block.fill.slice(0, 7))
      .append("title").text((block) => block.name);
  });
  const cross = stacks.at(-1).findIndex((block) => block.id.endsWith("cross-attention"));
  if (cross >= 0) svg.append("path").attr("d", `M28,${y(stacks[0].length - 1)}v-10H56V${y(cross) + 6}H64`);
}
