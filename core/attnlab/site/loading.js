// What a page loads after it is shown: its other recorded states, Plotly, and the engine.

// packing.py says how the parts are stored.
function unpacked(parts, part = parts.at(-1)) {
  const value = part?.$ === undefined ? part : parts[part.$];
  if (Array.isArray(value)) return value.map((each) => unpacked(parts, each));
  return value && typeof value === "object" ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, unpacked(parts, each)])) : value;
}

const dataOf = (html) => unpacked(JSON.parse(html.getElementById("parts").textContent));
// biome-ignore lint/style/useConst: site.js replaces it when a link is followed
let page = dataOf(document);
const siteRoot = new URL(page.root ?? "./", location.href).href, isServed = location.protocol.startsWith("http");
const siteCache = `attnlab ${siteRoot}`, recorded = {}, scripts = {};

// A script element also works from a folder, where `fetch` does not.
function loadScript(path) {
  return (scripts[path] ??= new Promise((onload, reject) => {
    const onerror = () => (delete scripts[path], reject(new Error(path)));
    document.head.append(element("script", {src: new URL(path, siteRoot), onload, onerror}));
  }));
}

function takeRecorded(path, parts) {
  recorded[path] = parts;
}

async function recordedFrame(name) {
  const {frames, more} = page;
  if (frames[name]) return frames[name];
  await loadScript(more);
  const whole = recorded[more].at(-1);
  return unpacked(recorded[more], (whole.$ === undefined ? whole : recorded[more][whole.$])[name]);
}

// The compressed copy is a third of the size, whatever the host does.
async function compressedPlotly() {
  const address = new URL(page.engine.archives.plotly[0], siteRoot);
  const response = (await window.caches?.match(address).catch(() => undefined)) ?? (await fetch(address));
  const text = await new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).text();
  await loadScript(URL.createObjectURL(new Blob([text.slice(text.indexOf("\n") + 1)], {type: "text/javascript;charset=utf-8"})));
}

let plotlyLoading;
function loadPlotly() {
  const plain = () => loadScript("assets/plotly.min.js").catch(() => (plotlyLoading = undefined));
  if (!window.Plotly) plotlyLoading ??= isServed && page.engine ? compressedPlotly().catch(plain) : plain();
}

// `state` is idle, loading, live or off. When it is off, `reason` names the words that say why.
const engineLink = {
  state: isServed && page.engine ? "idle" : "off", reason: page.engine ? "folder" : "unbuilt", cause: "",
  worker: undefined, asked: new Map(), count: 0, work: undefined, onchange: () => {},

  start(first) {
    if (this.state !== "idle") return;
    this.state = "loading";
    try {
      this.worker = new Worker(new URL("assets/worker.js", siteRoot), {type: "module"});
    } catch (error) {
      return this.fail(error.message);
    }
    this.worker.onerror = (event) => (event.preventDefault(), this.fail(event.message ?? "assets/worker.js"));
    this.worker.onmessage = ({data}) => {
      if (data.failed) return this.fail(data.failed);
      if (data.ready) this.state = "live";
      this.work = data.share === undefined ? undefined : data;
      if (data.number) {
        const resolve = this.asked.get(data.number);
        this.asked.delete(data.number);
        resolve(data.text ? JSON.parse(data.text) : {refused: page.words.fault.replace("{cause}", () => data.fault)});
        navigator.serviceWorker?.register(new URL("service-worker.js", siteRoot)).catch(() => {});
      }
      this.onchange();
    };
    this.worker.postMessage({...page.engine, root: siteRoot, cache: siteCache, first});
    this.onchange();
  },

  // Python cannot be interrupted, so stopping ends the worker. The next request starts another.
  end(state) {
    this.worker?.terminate();
    Object.assign(this, {state, work: undefined});
    for (const resolve of this.asked.values()) resolve({dropped: true});
    this.asked.clear();
    this.onchange();
  },

  fail(cause) {
    Object.assign(this, {reason: "failed", cause});
    this.end("off");
  },

  ask(request, first) {
    this.start(first);
    if (this.state === "off") return Promise.resolve({dropped: true});
    this.worker.postMessage({...request, lang: page.lang, number: ++this.count});
    return new Promise((resolve) => this.asked.set(this.count, resolve));
  },
};
