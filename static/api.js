// The HTTP API. Every failure is an Error whose message can be read aloud.

export const sentences = JSON.parse(document.getElementById("sentences").textContent);

const RECONNECTS = 4;
const UPLOAD_SECONDS = 120;

async function call(path, options, seconds = 15) {
  let response, body;
  try {
    response = await fetch(`/api/v1/${path}`, { ...options, signal: AbortSignal.timeout(1000 * seconds) });
    body = response.status === 204 ? null : await response.json();
  } catch {
    // A proxy's own refusal of a large file is not JSON.
    throw new Error(response?.status === 413 ? sentences.file_too_large : sentences.offline);
  }
  if (!response.ok) throw Object.assign(new Error(sentences.offline), body.error);
  return body;
}

export async function sendPhoto(file) {
  const body = new FormData();
  body.append("photo", file, "photo");
  return (await call("photos", { method: "POST", body }, UPLOAD_SECONDS)).id;
}

export const checkPhoto = (photo) => call(`photos/${photo}`);

export const deletePhoto = (photo) => call(`photos/${photo}`, { method: "DELETE" });

export async function ask(photo, question, signal) {
  const { id } = await call(`photos/${photo}/questions`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ question }),
  });
  signal.throwIfAborted();
  return finalResult(id, signal);
}

function finalResult(question, signal) {
  return new Promise((resolve, reject) => {
    const events = new EventSource(`/api/v1/questions/${question}/events`);
    const end = (settle, value) => {
      events.close();
      settle(value);
    };
    for (const name of ["done", "failed"]) {
      events.addEventListener(name, (event) => end(resolve, JSON.parse(event.data)));
    }
    signal.addEventListener("abort", () => end(reject, signal.reason));

    // The browser resumes a dropped stream by itself. It never says why one was refused, so
    // the result is fetched to find out.
    let drops = 0;
    events.onopen = () => (drops = 0);
    events.onerror = () => {
      if (events.readyState === EventSource.CLOSED || ++drops > RECONNECTS) {
        const fetched = call(`questions/${question}`);
        end(resolve, fetched.then((result) => (result.spoken ? result : Promise.reject(new Error(sentences.no_answer)))));
      }
    };
  });
}
