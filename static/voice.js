// Records a question, until the person falls silent or presses the button again.

import { open } from "./devices.js";
import { sentences } from "./sentences.js";
import { settings } from "./settings.js";
import { audio, cue } from "./sounds.js";
import { pause } from "./turn.js";

const button = document.getElementById("voice");

const STEP_MS = 50;
const SILENCE_MS = 1400;
const PATIENCE_MS = 6000;
const BEFORE_MS = 400;
const SHORTEST_MS = 3500; // So that a cough does not end it before the person has begun.
const LONGEST_MS = 25_000;
const LOUD = 0.015;

export const isRecording = () => button.getAttribute("aria-pressed") === "true";
export const endRecording = () => button.setAttribute("aria-pressed", "false");

export async function record({ signal, tell, remind }) {
  const constraints = { audio: { echoCancellation: true, noiseSuppression: true } };
  const { stream, close } = await open("microphone", constraints, signal, remind);
  try {
    if (!window.MediaRecorder) throw new Error(sentences.no_microphone);
    // A screen reader may remark on the button's new state, so that comes before the recording.
    button.setAttribute("aria-pressed", "true");
    await pause(BEFORE_MS);
    // Words would be recorded with the question, so a tone is the cue wherever there can be one.
    cue("listening");
    if (!settings.sounds) {
      tell(sentences.listening);
      await pause(1200);
    }
    // Each browser records in the format that it has, and the server tells them apart.
    const [recorder, pieces] = [new MediaRecorder(stream), []];
    recorder.ondataavailable = ({ data }) => pieces.push(data);
    const stopped = new Promise((resolve) => (recorder.onstop = resolve));
    recorder.start();
    const start = performance.now();
    await spokenOut(stream, signal);
    if (recorder.state !== "inactive") recorder.stop();
    await stopped;
    signal.throwIfAborted();
    cue("heard");
    // A recording of next to no length is a header alone, which cannot be played.
    if (performance.now() - start < 500) throw new Error(sentences.silence);
    return new Blob(pieces);
  } finally {
    endRecording();
    close();
  }
}

async function spokenOut(stream, signal) {
  const [source, analyser] = [audio().createMediaStreamSource(stream), new AnalyserNode(audio())];
  source.connect(analyser);
  const wave = new Float32Array(analyser.fftSize);
  const start = performance.now();
  let [until, loudest] = [PATIENCE_MS, 0];
  for (let now = 0; now < Math.min(until, LONGEST_MS) && isRecording() && !signal.aborted; ) {
    await pause(STEP_MS);
    now = performance.now() - start;
    analyser.getFloatTimeDomainData(wave);
    const level = Math.sqrt(wave.reduce((sum, sample) => sum + sample ** 2, 0) / wave.length);
    if (now < 300) continue; // The cue's own tone.
    loudest = Math.max(loudest, level);
    if (level > Math.max(LOUD, loudest / 6)) until = Math.max(now + SILENCE_MS, SHORTEST_MS);
  }
  source.disconnect();
}
