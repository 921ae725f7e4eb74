// Short tones and vibrations, which a person can tell apart before the words come.

import { settings } from "./settings.js";

const NOTE_SECONDS = 0.09;
const CUES = {
  sure: [660, 880],
  unsure: [660, 660],
  cannot_tell: [440, 330],
  problem: [220, 220, 220],
  listening: [880],
  heard: [587],
  taken: [1320, 990],
  too_dark: [196],
  nothing_in_view: [262],
  hold_still: [330],
  steady: [660],
  text_in_view: [784],
};

let context;

// Safari starts sound only from a tap, and then allows it later.
document.addEventListener("click", () => audio().resume().catch(() => {}), { capture: true });

export const audio = () => (context ??= new AudioContext());

export function cue(name) {
  const notes = CUES[name] ?? [];
  if (!navigator.userActivation?.hasBeenActive && !context) return;
  if (settings.vibration && notes.length) navigator.vibrate?.(notes.flatMap(() => [50, 40]));
  if (!settings.sounds) return;
  notes.forEach((frequency, number) => {
    const start = audio().currentTime + number * NOTE_SECONDS;
    const [tone, volume] = [new OscillatorNode(audio(), { frequency }), new GainNode(audio())];
    volume.gain.setValueAtTime(0.12, start).exponentialRampToValueAtTime(0.001, start + NOTE_SECONDS);
    tone.connect(volume).connect(audio().destination);
    tone.start(start);
    tone.stop(start + NOTE_SECONDS);
  });
}
