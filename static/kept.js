// What stays on this device. A browser may refuse storage, and the page must work without it.

export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`seesay:${name}`)) ?? {};
  } catch {
    return {};
  }
}

// Whether it was kept. Null forgets it.
export function keep(name, value) {
  try {
    if (value === null) localStorage.removeItem(`seesay:${name}`);
    else localStorage.setItem(`seesay:${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
