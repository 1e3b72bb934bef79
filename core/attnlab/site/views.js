// One view of a page. It shows a recorded state until the engine takes over. recording.py says what a state is.

class SiteView {
  name = "";
  states = [];
  frame;  // the one on screen
  at;  // its index among the recorded states, or undefined if it is live
  wanted;  // stands for the recorded frame that is being loaded, so that a later one wins
  asked;  // the settings of a link that no recorded state has
  unapplied = false;  // the frame is not what the link or the visitor asked for
  typed = {};  // the texts that wait for their answer
  typedSent = false;
  refusal = "";
  worker;  // the one that holds this view's settings
  epoch = {};  // a new one makes the answers that are still due void
  pending = 0;
  latest;  // the newest answer. It is drawn once no other is due
  note = element("p", {className: "state", ariaLive: "polite"});
  root = element("div");

  // `host` adds to the renderer's host. Its onFrame hears of each new frame, and whether the visitor asked for it.
  constructor(box, host) {
    this.box = box;
    this.host = host;
    box.append(this.note, this.root);
  }

  get canGoLive() {
    return engineLink.state !== "off" && (this.at === undefined || this.states[this.at].live);
  }

  heldIn(at) {
    return {...this.states[0].held, ...this.states[at].held};
  }

  // The recorded state that is nearest to `settings`, and whether it is the very one.
  nearest(settings, among = (_state, _held) => true) {
    const misses = this.states.map((state, at) => {
      const held = this.heldIn(at), tabs = page.frames[`${this.name} 0`].tabs;
      const wrong = Object.keys(settings).filter((key) => held[key] !== settings[key]);
      const unasked = at ? Object.keys(state.held).filter((key) => !(key in settings)).length : 0;
      return among(state, held) ? wrong.reduce((sum, key) => sum + (tabs.includes(key) ? 1e6 : 1e3), unasked) : Infinity;
    });
    const least = Math.min(...misses);
    return {at: least < Infinity ? misses.indexOf(least) : undefined, exact: least < 1e3};
  }

  async open(name, settings = {}) {
    Object.assign(this, {name, states: page.views[name], worker: undefined, unapplied: false, refusal: "", asked: undefined, epoch: {}});
    const {at, exact} = this.nearest(settings);
    if (at) await this.show(at).catch(() => this.show(0));
    else Object.assign(this, {at, frame: page.frames[`${name} 0`], wanted: undefined});  // at once, since printing does not wait
    this.unapplied = !(exact && this.at === at);
    if (this.unapplied) {
      this.asked = settings;
      if (settings.text) this.typed.text = settings.text;
    }
    this.draw();
    return this;
  }

  async show(at) {
    const wanted = (this.wanted = {}), frame = await recordedFrame(`${this.name} ${at}`);
    if (wanted === this.wanted) Object.assign(this, {at, frame}).draw();
  }

  move(event) {
    return this.at === undefined ? undefined : this.states[this.states[this.at].base].moves[event.join(" ")];
  }

  // A tab that cannot run live may have neighbours that can.
  isForEngine(event) {
    return this.canGoLive || (engineLink.state !== "off" && this.frame.tabs.includes(event[1]) && this.states.some(({live}) => live));
  }

  async act(event) {
    const move = this.move(event), early = engineLink.state !== "live" && !this.unapplied && move !== undefined && !this.typedSent;
    if (this.isForEngine(event) && !early) return this.ask(event);
    if (move === undefined) return;
    if (this.states[move].live) Object.assign(this, {worker: undefined, epoch: {}, asked: undefined});
    Object.assign(this, {unapplied: false, typed: {}, refusal: ""});
    await this.show(move).catch((error) => (this.refusal = page.words.fault.replace("{cause}", error.message)));
    this.draw();
    this.host.onFrame?.(this.frame);
    if (this.host.onFrame && this.canGoLive && !this.worker) this.ask();
  }

  async ask(event) {
    const {frame} = this, epoch = this.epoch, request = {view: this.name, event};
    engineLink.start(this.asked?.model ?? frame.held.model ?? frame.held.writer);
    if (this.worker !== engineLink.worker) request.start = {page: frame.page, settings: this.asked ?? frame.address, whole: Boolean(this.host.embedded)};
    if (event?.[0] === "set") this.typed[event[1]] = event[2];
    Object.assign(this, {worker: engineLink.worker, pending: this.pending + 1, refusal: "", typedSent: this.typedSent || Boolean(event)});
    this.mark();
    const reply = await engineLink.ask(request);
    this.pending -= 1;
    if (!this.pending) this.typedSent = false;
    if (epoch !== this.epoch || !this.box.isConnected) return this.mark();
    if (reply.file) saveFile(reply.file, [Uint8Array.from(atob(reply.content), (each) => each.charCodeAt(0))]);
    if (reply.refused) this.refusal = reply.refused;
    if (reply.dropped) this.unapplied ||= engineLink.state === "off" && Boolean(event);
    if (reply.frame) this.latest = reply.frame;
    if (this.pending) return;
    const latest = this.latest;
    this.latest = undefined;
    if (!latest) return this.draw();
    Object.assign(this, {typed: {}, unapplied: false, asked: undefined, wanted: undefined});
    const sameTab = (state, held) => !state.live && latest.tabs.length && latest.tabs.every((key) => held[key] === latest.held[key]);
    const {at} = latest.elsewhere ? this.nearest(latest.held, sameTab) : {};
    if (at === undefined) Object.assign(this, {at, frame: latest}).draw();
    else await this.show(at).catch(() => Object.assign(this, {at: undefined, frame: latest}).draw());
    if (event || request.start && this.at === undefined) this.host.onFrame?.(latest, Boolean(event));
  }

  mark() {
    const {words} = page, beyond = this.at !== undefined && !this.states[this.at].live;
    const waiting = this.at !== undefined && (this.unapplied || this.typedSent) && this.pending > 0;
    const lines = [beyond ? words.elsewhere : waiting ? engineLink.state !== "live" && words.waiting : this.unapplied && words.unapplied, this.refusal];
    this.note.textContent = lines.filter(Boolean).join(" ");
    this.root.ariaBusy = this.pending > 0 && (this.at === undefined || waiting);
    this.box.dataset.state = this.pending ? "busy" : this.at === undefined ? "live" : "recorded";
  }

  draw() {
    this.mark();
    drawFrame(this.root, this.frame, {
      words: page.words, loadPlotly, waiting: this.typed, ...this.host, act: (event) => this.act(event),
      can: (event) => this.isForEngine(event) || this.move(event) !== undefined,
      // Each recorded stop of a slider is a state, so the finding follows the handle too.
      drag: (event) => this.at !== undefined && (this.move(event) === undefined || this.show(this.move(event)).catch(() => {})),
    });
  }
}
