// The QR code's address carries the access code after a #.

const [, code] = location.hash.match(/^#(\d+)$/) ?? [];
if (code) {
  history.replaceState(null, "", location.pathname);
  const form = document.querySelector("form");
  form.code.value = code;
  form.submit();
}
