// The clock, the controls and the caption. What is on screen depends only on the time, so any moment can be shown.

const GLIDE = 1.4;  // seconds from one shot to the next, at most
const ICONS = {
  play: "M7 4v16l13-8z", pause: "M6 4h4v16H6zM14 4h4v16h-4z", back: "M6 5h2v14H6zM19 5v14L9 12z", next: "M16 5h2v14h-2zM5 5v14l10-7z",
};
const icon = (name) => `<svg viewBox="0 0 24 24" aria-hidden="true"><path d="${ICONS[name]}"/></svg>`;
const MARKUP = `
  <p class="caption" aria-live="polite"></p>
  <div class="stage">
    <svg class="picture" role="img"><defs><pattern id="lab-hatch" width="8" height="8" patternUnits="userSpaceOnUse"
      patternTransform="rotate(45)"><rect width="3" height="8" fill="#8b8f98" fill-opacity=".35"/></pattern></defs>
      ${Object.keys(PAINT).map((type) => `<g class="${type}s"></g>`).join("")}</svg>
    <button class="invite">${icon("play")}<span></span></button><div class="tip" hidden></div>
  </div>
  <figure class="map"><svg role="img"></svg><figcaption></figcaption></figure>
  <p class="small"><span></span> <a href="#" hidden></a></p>
  <div class="controls">
    <button class="back">${icon("back")}</button><button class="toggle"></button><button class="next">${icon("next")}</button>
    <div class="track"><input type="range" min="0" step="0.02"><div class="chapters"></div></div>
    <output></output><button class="slower">½×</button>
  </div>`;

// `host` may have onScene(id), onDeeper(id), keysTaken(), which says that the arrows belong to someone else, and
// `embedded`, for a player down a long page, which takes no keys.
function createPlayer(root, host) {
  root.innerHTML = MARKUP;
  const find = (selector) => root.querySelector(selector), picture = d3.select(find(".picture")), slider = find("input");
  const calm = matchMedia("(prefers-reduced-motion: reduce)"), listening = new AbortController(), {signal} = listening;
  let tour, scenes, shots, total, frame, hover, shown, glide, timer;
  let time = 0, stopAt = 0, speed = 1;

  const shotAt = (moment) => Math.max(0, shots.findLastIndex((shot) => shot.start <= moment));
  const sceneNow = () => shots[shotAt(time)].scene;
  const glideOf = (shot) => Math.min(GLIDE, shot.seconds * 0.9);
  const settled = (scene) => (scene.number ? scene.shots.at(-1).start + glideOf(scene.shots.at(-1)) + 0.02 : 0);
  const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
  const playing = () => Boolean(timer) && stopAt === total;

  function showCaption(scene) {
    const terms = new RegExp(`(“[^”]*”)|(${Object.keys(tour.terms).join("|")})s?`, "g");
    const parts = scene.caption.replace(terms, "\0$&\0").split("\0");
    children(find(".caption"), "span", parts).text((part) => part)
      .classed("term", (_part, at) => at % 2).style("color", (part, at) => at % 2 && tour.terms[part.replace(/s$/, "")] || null);
    picture.attr("aria-label", scene.caption);
    find(".small span").textContent = scene.note;
    Object.assign(find(".small a"), {hidden: !host.onDeeper, textContent: `${scene.deeper.label} →`});
    find("figcaption").textContent = scene.place;
    slider.setAttribute("aria-valuetext", `${scene.number + 1} / ${scenes.length}`);
    d3.select(root).selectAll(".chapters button").classed("now", ([, own]) => own.includes(scene));
    root.dataset.scene = scene.id;
    host.onScene?.(scene.id);
  }

  function render() {
    const at = shotAt(time), shot = shots[at];
    if (shown !== shot) {
      if (shown?.scene !== shot.scene) showCaption(shot.scene);
      d3.select(root).selectAll(".map rect").classed("lit", (block) => !shot.blocks.length || shot.blocks.includes(block.id));
      if (shown) point();
      [shown, glide] = [shot, undefined];
    }
    glide ??= {at: between(layOut(tour, shots[Math.max(0, at - 1)], frame), layOut(tour, shot, frame, hover))};
    const progress = calm.matches || !at ? 1 : Math.min(1, (time - shot.start) / glideOf(shot));
    if (progress !== glide.progress) paintShapes(picture.node(), glide.at((glide.progress = progress)), frame);
    slider.value = time;
    find("output").textContent = `${clock(time)} / ${clock(total)}`;
    const state = playing() ? "pause" : time >= total ? "again" : "play";
    if (root.dataset.offers !== state) {
      Object.assign(find(".toggle"), {innerHTML: icon(playing() ? "pause" : "play"), title: tour.words[state], ariaLabel: tour.words[state]});
      root.dataset.offers = state;
    }
    root.toggleAttribute("data-moving", Boolean(timer));
    find(".invite").hidden = Boolean(time || timer);
  }

  function stop(moment = time) {
    timer?.stop();
    [timer, time] = [undefined, moment];
    render();
  }

  function runTo(end) {
    timer?.stop();
    let last = 0;
    stopAt = end;
    timer = d3.timer((elapsed) => {
      time += (Math.min(elapsed - last, 250) / 1000) * speed;  // a hidden tab must not skip scenes
      last = elapsed;
      if (time >= stopAt) stop(stopAt);
      else root.isConnected ? render() : timer.stop();  // `moment` still says that it was playing
    });
    render();
  }

  function toggle() {
    if (playing()) return stop();
    time %= total;
    runTo(total);
  }

  // A step forward plays its scene and waits. Any other jumps to the finished picture.
  function step(scene) {
    if (!scene) return;
    if (scene.number !== sceneNow().number + 1 || calm.matches) return stop(settled(scene));
    time = scene.shots[0].start;
    runTo(settled(scene));
  }
  const stepBy = (count) => step(scenes[sceneNow().number + count]);

  function point(event) {
    const {left, top, width} = picture.node().getBoundingClientRect(), tip = find(".tip");
    const x = event?.clientX - left, y = event?.clientY - top, found = event && pieceAt(tour, shown, frame, x, y);
    if (found?.row !== hover?.row || found?.at !== hover?.at) [hover, glide] = [found, undefined];
    tip.hidden = !found?.tips.length;
    if (tip.hidden) return;
    children(tip, "div", [found.title, ...found.tips]).text((line) => line);
    const above = frame.upright ? y < frame.height / 2 : y > tip.offsetHeight + 30;  // away from the ribbons
    tip.style.left = `${Math.max(0, Math.min(width - tip.offsetWidth, x + 16))}px`;
    tip.style.top = `${above ? y - tip.offsetHeight - 26 : y + 26}px`;
  }

  function resize() {
    const stage = find(".stage");
    if (!tour || !stage.offsetWidth) return;
    let top = stage.getBoundingClientRect().top;
    for (let each = stage; each; each = each.parentElement) top += each.scrollTop;
    const left = innerHeight - (host.embedded ? 240 : top) - find(".small").offsetHeight - find(".controls").offsetHeight - 14;
    frame = measure(tour, stage.offsetWidth, Math.max(340, Math.min(760, left)), getComputedStyle(root).fontFamily);
    picture.attr("height", frame.height);
    glide = undefined;
    render();
  }

  // A click leaves the focus on its button. Space presses only a button that was reached by keyboard.
  let clicked;
  const noteClick = (event) => (clicked = event.target.closest?.("button, a, summary"));

  function onKey(event) {
    if (event.key === "Tab") clicked = undefined;
    if (!root.isConnected) return listening.abort();
    const typing = event.target.closest?.("input:not([type=range]), textarea, [role=listbox], [role=menu], [role=dialog]");
    if (event.altKey || event.ctrlKey || event.metaKey || (typing && !event.key.startsWith("Page"))) return;
    const count = {ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1}[event.key];
    if (count && !host.keysTaken?.()) stepBy(count);
    else if (event.key === " " && (event.target === clicked || !event.target.closest?.("button, a, summary"))) toggle();
    else if (event.key === "Home") stop(0);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  const pointing = (event) => (point(event.type === "pointerleave" ? undefined : event), render());
  picture.node().onpointermove = picture.node().onpointerdown = pointing;
  picture.node().onpointerleave = (event) => event.pointerType === "mouse" && pointing(event);
  find(".toggle").onclick = toggle;
  find(".invite").onclick = () => (toggle(), find(".toggle").focus({preventScroll: true}));
  find(".back").onclick = () => stepBy(-1);
  find(".next").onclick = () => stepBy(1);
  find(".slower").onclick = ({target}) => (target.ariaPressed = (speed = 1.5 - speed) < 1);
  find(".small a").onclick = (event) => (event.preventDefault(), stop(), host.onDeeper(sceneNow().id));
  slider.oninput = () => stop(Number(slider.value));
  if (!host.embedded) addEventListener("keydown", onKey, {capture: true, signal});
  addEventListener("pointerdown", noteClick, {capture: true, signal});
  addEventListener("resize", resize, {signal});
  new ResizeObserver(() => requestAnimationFrame(resize)).observe(root);
  document.fonts.ready.then(resize);

  const named = (id) => scenes.find((scene) => scene.id === id) ?? scenes[0];
  return {
    load(given, id) {
      timer?.stop();
      [tour, total] = [given, 0];
      timer = shown = hover = undefined;
      scenes = tour.chapters.flatMap(([, own]) => own);
      scenes.forEach((scene, number) => (scene.number = number));
      shots = scenes.flatMap((scene) => scene.shots.map((shot) => Object.assign(shot, {scene, start: (total += shot.seconds) - shot.seconds})));
      slider.max = total;
      for (const [selector, name] of [[".back", "back"], [".next", "next"], [".slower", "slower"], ["input", "time"], [".map svg", "figure"]]) {
        Object.assign(find(selector), {ariaLabel: tour.words[name], title: tour.words[name]});
      }
      find(".slower").ariaLabel = `½× ${tour.words.slower}`;  // so that its name holds what it shows
      find(".invite span").textContent = tour.words.play;
      delete root.dataset.offers;
      children(find(".chapters"), "button", tour.chapters).text(([name]) => name)
        .style("flex-grow", ([, own]) => d3.sum(own, (scene) => d3.sum(scene.shots, (shot) => shot.seconds)))
        .on("click", ([, own]) => (playing() ? (time = own[0].shots[0].start) : stop(settled(own[0]))));
      drawFigure(d3.select(find(".map svg")), tour.figure);
      time = settled(named(id));
      frame = measure(tour, 800, 400, "sans-serif");  // until the page has room for it
      resize();
    },
    open: (id) => named(id) !== sceneNow() && step(named(id)),
    resize,
    // For a player that takes another's place.
    moment: () => ({time, playing: playing()}),
    resume(moment) {
      stop(Math.min(total, moment.time));
      if (moment.playing) runTo(total);
    },
  };
}
