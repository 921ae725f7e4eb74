// Takes a photo that is shared to the installed app, and lets the page open with no connection.

const CACHE = "seesay";
const PATIENCE_MS = 3000;
let silentUntil = 0;

// In memory only, until the page that opens next asks for it.
let shared = null;

addEventListener("install", () => skipWaiting());
addEventListener("activate", (event) => event.waitUntil(clients.claim()));

addEventListener("message", (event) => {
  if (event.data === "shared") {
    event.ports[0].postMessage(shared);
    shared = null;
  } else {
    // The page lists what it loaded before this worker could see it.
    const wanted = event.data.filter((address) => isShell(new URL(address)));
    event.waitUntil(Promise.allSettled(wanted.map((address) => fresh(new Request(address)))));
  }
});

addEventListener("fetch", (event) => {
  const { request } = event;
  const url = new URL(request.url);
  if (request.method === "POST" && url.pathname === "/share" && !isForeign(request)) event.respondWith(take(request));
  else if (request.method === "GET" && isShell(url)) event.respondWith(fresh(request));
});

// Nothing here holds a photo, a question or an answer.
function isShell({ origin, pathname }) {
  return origin === location.origin && (["/", "/help", "/kept"].includes(pathname) || pathname.startsWith("/static/"));
}

const isForeign = ({ referrer }) => referrer.startsWith("http") && new URL(referrer).origin !== location.origin;

async function take(request) {
  shared = (await request.formData()).get("chosen");
  return Response.redirect("/?shared", 303);
}

async function fresh(request) {
  const [cache, { pathname }] = [await caches.open(CACHE), new URL(request.url)];
  const kept = await cache.match(pathname, { ignoreVary: true });
  const fetched = fetch(request).then(async (response) => {
    if (response.status === 200) await cache.put(pathname, response.clone());
    return response;
  });
  if (!kept) return fetched;
  // Away from home, the server's address gives no refusal, only silence.
  if (Date.now() < silentUntil) return fetched.catch(() => {}), kept;
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
  const response = await Promise.race([fetched.catch(() => null), late]);
  if (!response) silentUntil = Date.now() + PATIENCE_MS;
  return response ?? kept;
}
