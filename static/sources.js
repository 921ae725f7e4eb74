// The ways in which a photo can arrive, apart from the viewfinder.

const isPhoto = (file) => file.type.startsWith("image/") || !file.type;

// `onPhoto` gets the file, or null if what arrived held none, and the id of the control that was used.
export function listen({ onPhoto, onOpen, onCancel }) {
  const pickers = [...document.querySelectorAll("input[type=file]")];
  for (const input of pickers) {
    const picked = () => {
      const [file] = input.files;
      // So that the same file can be picked again, and a screen reader reads out no old name.
      input.value = "";
      if (file) onPhoto(file, input.id);
    };
    input.addEventListener("click", onOpen);
    input.addEventListener("change", picked);
    input.addEventListener("cancel", () => (input.focus(), onCancel()));
    picked(); // A photo may have been picked before this script ran.
  }

  document.addEventListener("paste", (event) => {
    const file = [...event.clipboardData.files].find(isPhoto);
    if (!file) return;
    event.preventDefault();
    onPhoto(file);
  });

  for (const name of ["dragover", "drop"]) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault(); // Or the browser would leave the page to show the file.
      if (name === "drop") onPhoto([...event.dataTransfer.files].find(isPhoto) ?? null);
    });
  }
}

export async function install() {
  // It is refused where the certificate is not trusted, and the page works without it.
  if (!(await navigator.serviceWorker?.register("/service-worker.js").catch(() => null))) return;
  const loaded = performance.getEntriesByType("resource").map(({ name }) => name);
  (await navigator.serviceWorker.ready).active.postMessage([`${location.origin}/`, ...loaded]);
}

export function sharedPhoto() {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
    navigator.serviceWorker?.controller?.postMessage("shared", [port2]);
    setTimeout(resolve, 3000, null);
  });
}
