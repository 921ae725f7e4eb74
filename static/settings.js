// The person's settings, applied on every page.

import { keep, recall } from "./kept.js";

export const settings = {
  speak: false, // It would talk over a screen reader.
  speed: "1",
  sounds: true,
  vibration: true,
  size: "100",
  contrast: false,
  detail: "brief",
  ...recall("settings"),
};

function apply() {
  Object.assign(document.documentElement.dataset, { size: settings.size, contrast: settings.contrast });
}

for (const control of document.querySelectorAll("#settings [name]")) {
  const property = control.type === "checkbox" ? "checked" : "value";
  control[property] = settings[control.name];
  control.addEventListener("change", () => {
    settings[control.name] = control[property];
    keep("settings", settings);
    apply();
  });
}
apply();
