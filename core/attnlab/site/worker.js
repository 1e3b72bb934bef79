// The engine: Python in a worker, so that the page never freezes. engine.py answers the requests.

let setup, pyodide, engine, downloaded = 0, expected = 0;
const downloads = new Map(), openCache = () => self.caches?.open(setup.cache).catch(() => undefined);

// An archive's name holds its hash, so a stored one is never stale.
async function fetched(path, size) {
  const address = new URL(path, setup.root), cache = await openCache();
  let response = await cache?.match(address);
  if (!response) {
    response = await fetch(address);
    if (!response.ok) throw new Error(`${path}: HTTP ${response.status}`);
    cache?.put(address, response.clone()).catch(() => {});
  }
  expected += size;
  const counted = new TransformStream({transform(chunk, out) {
    postMessage({share: Math.min(1, (downloaded += chunk.length) / expected)});
    out.enqueue(chunk);
  }});
  return new Uint8Array(await new Response(response.body.pipeThrough(counted).pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

// bundles.py says how they are laid out.
function filesIn(bytes) {
  let place = bytes.indexOf(10) + 1;
  const index = JSON.parse(new TextDecoder().decode(bytes.subarray(0, place)));
  return Object.fromEntries(index.map(([name, size]) => [name, bytes.subarray(place, (place += size))]));
}

function download([path, size]) {
  if (!downloads.has(path)) downloads.set(path, fetched(path, size).then(filesIn));
  return downloads.get(path);
}

function write(FS, files, folder) {
  for (const [name, content] of Object.entries(files)) {
    const path = `${folder}/${name}`;
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, content);
    FS.utime(path, 0, 0);  // stored bytecode names its source's time
  }
}

const taken = (archive) => download(archive).finally(() => downloads.delete(archive[0]));

async function startPython() {
  const [files, library, bytecode] = await Promise.all([taken(setup.archives.python), taken(setup.archives.library), storedBytecode()]);
  const address = (name) => URL.createObjectURL(new Blob([files[name]], {type: "text/javascript"}));
  const [{loadPyodide}, {default: createPyodideModule}] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map((name) => import(address(name))));
  // Pyodide asks for two files by address. They are answered from the archive, so no host needs to know their types.
  const indexURL = new URL("engine/", setup.root).href, fromTheHost = fetch;
  self.fetch = async (asked, options) => {
    const content = files[String(asked).replace(indexURL, "")];
    return content ? new Response(content, {headers: {"Content-Type": "application/wasm"}}) : fromTheHost(asked, options);
  };
  const info = {abi_version: "2026_0", arch: "wasm32", platform: "emscripten_5_0_3", python: "3.14.2"};
  const fsInit = (FS) => write(FS, {...library, ...bytecode}, "");
  pyodide = await loadPyodide({indexURL, createPyodideModule, fsInit, env: {PYTHONPATH: "/lib/python3.14"}, lockFileContents: {info, packages: {}}, packageBaseUrl: indexURL});
  self.fetch = fromTheHost;
}

// Most of a start is spent compiling Python, so the bytecode is kept for the next visit.
async function storedBytecode() {
  const response = await (await openCache())?.match(new URL(setup.bytecode, setup.root));
  return response ? filesIn(new Uint8Array(await response.arrayBuffer())) : {};
}

async function storeBytecode() {
  for (const bytecode of engine.new_bytecode()) {
    if (bytecode) await (await openCache())?.put(new URL(setup.bytecode, setup.root), new Response(bytecode.toJs())).catch(() => {});
    bytecode?.destroy();
    await new Promise((resolve) => setTimeout(resolve));
  }
}

async function start() {
  const {python, library, numpy, lab} = setup.archives;
  for (const archive of [python, library, numpy, lab, setup.models[setup.first]]) if (archive) download(archive).catch(() => {});
  await startPython();
  for (const archive of [numpy, lab]) write(pyodide.FS, await taken(archive), "/lab");
  pyodide.runPython("import sys; sys.path.insert(0, '/lab'); sys.dont_write_bytecode = False");
  const report = (doing, share) => postMessage({doing, share});
  engine = pyodide.pyimport("attnlab.site.engine").Engine("/models", JSON.stringify(Object.keys(setup.models)), report);
}

async function answer(request) {
  for (;;) {
    const text = engine.answer(JSON.stringify(request));
    if (!text.startsWith('{"fetch"')) return text;
    const name = JSON.parse(text).fetch;
    write(pyodide.FS, await taken(setup.models[name]), `/models/${name}`);
    downloaded = expected = 0;
  }
}

// One at a time, and in order.
let turn = Promise.resolve();
self.onmessage = ({data}) => {
  const cause = (error) => String(error.message ?? error).trim().split("\n").at(-1);
  if (data.archives) {
    setup = data;
    turn = start().then(() => postMessage({ready: true}), (error) => (console.warn(error), postMessage({failed: cause(error)})));
  } else {
    turn = turn.then(() => engine && answer(data).then((text) => void (postMessage({number: data.number, text}), storeBytecode()), (error) => {
      console.warn(error);
      postMessage({number: data.number, fault: cause(error)});
    }));
  }
};
