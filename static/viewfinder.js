// Guides the person's aim, and takes the photo once the picture is steady.

import { open } from "./devices.js";
import { sentences } from "./sentences.js";
import { asJpeg, drawn, sampled } from "./shrink.js";
import { cue } from "./sounds.js";
import { pause } from "./turn.js";

const [toggle, shoot, video] = ["aim", "shoot", "viewfinder"].map((id) => document.getElementById(id));

const STEP_MS = 200;
const FIRST_WORDS_MS = 3000; // Time to hear that it is on, and to start aiming.
const STEADY_MS = 1500;
const BETWEEN_WORDS_MS = 1200;
const AGAIN_MS = 4000;
const [WIDTH, HEIGHT] = [320, 240];
// Levels out of 255.
const [DARK, FLAT, MOVED, STROKE] = [45, 16, 4, 36];

export const isAiming = () => toggle.getAttribute("aria-pressed") === "true";

// The photo, as a file.
export async function aim({ signal, tell, remind }) {
  const constraints = { video: { facingMode: "environment", width: { ideal: 3840 }, height: { ideal: 2880 } } };
  const { stream, close } = await open("camera", constraints, signal, remind);
  try {
    show(stream);
    await video.play().catch(() => Promise.reject(new Error(sentences.no_camera)));
    tell(sentences.aim);
    await steadied(stream, signal, tell);
    cue("taken");
    const photo = await asJpeg(drawn(video, video.videoWidth, video.videoHeight));
    signal.throwIfAborted();
    return photo;
  } finally {
    show(null);
    close();
  }
}

function show(stream) {
  if (!stream && document.activeElement === shoot) toggle.focus();
  toggle.setAttribute("aria-pressed", Boolean(stream));
  video.srcObject = stream;
  video.hidden = shoot.hidden = !stream;
}

async function steadied(stream, signal, tell) {
  let [wanted, before, said, saidAt, steadyFrom] = [false, null, null, -Infinity, null];
  shoot.onclick = () => (wanted = true);
  for (const start = performance.now(); !wanted; await pause(STEP_MS)) {
    signal.throwIfAborted();
    if (!stream.active) throw new Error(sentences.no_camera);
    const [now, frame] = [performance.now(), grey()];
    const state = judge(frame, before ?? frame);
    before = frame;
    if (now - start < FIRST_WORDS_MS) continue;
    if (now - saidAt > (state === said ? AGAIN_MS : BETWEEN_WORDS_MS)) {
      [said, saidAt] = [state, now];
      cue(state);
      tell(sentences[state]);
    }
    steadyFrom = state === "steady" || state === "text_in_view" ? (steadyFrom ?? now) : null;
    wanted ||= steadyFrom !== null && now - steadyFrom > STEADY_MS;
  }
}

function grey() {
  const pixels = sampled(video, WIDTH, HEIGHT);
  return Float32Array.from({ length: WIDTH * HEIGHT }, (_, at) => Math.max(...pixels.subarray(4 * at, 4 * at + 3)));
}

// The average of each square of 16 pixels, in which a hand's tremor and a sensor's noise vanish.
function blocks(frame) {
  const means = new Float32Array((WIDTH / 16) * (HEIGHT / 16));
  frame.forEach((level, at) => (means[((at / WIDTH) >> 4) * (WIDTH / 16) + ((at % WIDTH) >> 4)] += level / 256));
  return means;
}

function judge(frame, before) {
  const [now, then] = [blocks(frame), blocks(before)];
  if (Math.max(...now) < DARK) return "too_dark";
  if (now.reduce((sum, level, at) => sum + Math.abs(level - then[at]), 0) / now.length > MOVED) return "hold_still";
  if (hasPrint(frame, 1, WIDTH) || hasPrint(frame, WIDTH, 1)) return "text_in_view";
  return Math.max(...now) - Math.min(...now) < FLAT ? "nothing_in_view" : "steady";
}

// Print is bands of many sharp strokes with clear gaps between. A carpet has no gaps.
function hasPrint(frame, along, across) {
  const [length, count] = along === 1 ? [WIDTH, HEIGHT] : [HEIGHT, WIDTH];
  let [bands, inBand] = [0, false];
  for (let line = 0; line < count; line++) {
    let strokes = 0;
    for (let step = 1; step < length; step++) {
      const at = line * across + step * along;
      strokes += Math.abs(frame[at] - frame[at - along]) > STROKE;
    }
    if (inBand && strokes < 10) bands++;
    inBand = strokes > 24 || (inBand && strokes >= 10);
  }
  return bands >= 2;
}
