// Opens the microphone or the camera, or says why it cannot.

import { sentences } from "./sentences.js";

// The device is let go when `signal` aborts, even if that is while the browser is still asking.
export async function open(device, constraints, signal, remind) {
  if (!navigator.mediaDevices?.getUserMedia) throw new Error(sentences.needs_https);
  let stream;
  remind(sentences.allow);
  try {
    stream = await navigator.mediaDevices.getUserMedia(constraints);
  } catch ({ name }) {
    throw new Error(sentences[name === "NotAllowedError" ? `${device}_denied` : `no_${device}`]);
  } finally {
    remind(null);
  }
  const close = () => stream.getTracks().forEach((track) => track.stop());
  signal.addEventListener("abort", close);
  if (signal.aborted) close();
  signal.throwIfAborted();
  return { stream, close };
}
