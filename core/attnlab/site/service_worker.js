// Keeps the site for a visit without a network. building.py puts `SITE` above this.
// Pages come from the network while there is one, so a rebuilt site takes over at once.

const scope = /** @type {any} */ (self);
const cacheName = `attnlab ${scope.registration.scope}`, addressOf = (path) => new URL(path, scope.registration.scope).href;
const known = new Set(SITE.files.map(addressOf));

scope.oninstall = (event) => {
  const requests = SITE.kept.map((path) => new Request(addressOf(path), {cache: "no-cache"}));
  event.waitUntil(caches.open(cacheName).then((cache) => cache.addAll(requests)).then(() => scope.skipWaiting()));
};

scope.onactivate = (event) => event.waitUntil(caches.open(cacheName).then(async (cache) => {
  const current = (address) => SITE.kept.some((path) => addressOf(path) === address) || (known.has(address) && address.endsWith(".bin"));
  for (const request of await cache.keys()) if (!current(request.url)) await cache.delete(request);
  await scope.clients.claim();
}));

async function served(address) {
  const cache = await caches.open(cacheName), stored = await cache.match(address);
  try {
    // A network that is there but does not answer must not hold up a page that is stored.
    const waiting = new AbortController(), timer = stored && setTimeout(() => waiting.abort(), 4000);
    const response = await fetch(address, {cache: "no-cache", signal: waiting.signal}).finally(() => clearTimeout(timer));
    if (!response.ok) return stored ?? response;
    const plain = new Response(response.body, response);  // a redirected one may not answer a navigation
    cache.put(address, plain.clone()).catch(() => {});
    return plain;
  } catch (error) {
    if (stored) return stored;
    throw error;
  }
}

// The engine stores its own archives.
scope.onfetch = (event) => {
  const bare = event.request.url.replace(/[?#].*/, ""), address = [bare, `${bare}index.html`, `${bare}.html`].find((each) => known.has(each));
  if (address && !address.endsWith(".bin")) event.respondWith(served(address));
};
