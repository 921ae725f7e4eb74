// Makes a very large photo smaller before it is sent.

// What the server keeps, so no print is lost that it could have read. Safari draws any canvas
// over 16.7 MP as black.
const SERVER_PIXELS = 13e6;
const WORTH_SHRINKING = 17e6;

export async function forUpload(file) {
  const copy = await redrawn(file, SERVER_PIXELS, WORTH_SHRINKING);
  return copy && copy.size < file.size ? copy : file;
}

// A JPEG with no metadata. Null if the photo has fewer than `least` pixels, or if anything goes wrong.
export async function redrawn(file, pixels = SERVER_PIXELS, least = 0) {
  const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
  let canvas;
  try {
    await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject }));
    if (image.naturalWidth * image.naturalHeight < least) return null;
    canvas = drawn(image, image.naturalWidth, image.naturalHeight, pixels);
    return isBlank(canvas) ? null : await asJpeg(canvas);
  } catch {
    return null;
  } finally {
    URL.revokeObjectURL(image.src);
    if (canvas) canvas.width = 0; // Safari limits the memory of all canvases together.
  }
}

// An image or a video's frame on white, at no more than so many pixels.
export function drawn(source, width, height, pixels = SERVER_PIXELS) {
  const scale = Math.min(1, Math.sqrt(pixels / (width * height)));
  const size = { width: Math.floor(width * scale), height: Math.floor(height * scale) };
  const canvas = Object.assign(document.createElement("canvas"), size);
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(source, 0, 0, canvas.width, canvas.height);
  return canvas;
}

export const asJpeg = (canvas) => new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.92));

// [red, green, blue, alpha] for each pixel of a small copy.
export function sampled(source, width, height) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = Object.assign(canvas.getContext("2d"), { imageSmoothingQuality: "high" });
  context.drawImage(source, 0, 0, width, height);
  return context.getImageData(0, 0, width, height).data;
}

// A drawing that failed gives no error, and the person cannot see that it did.
function isBlank(canvas) {
  const pixels = sampled(canvas, 64, 64);
  return pixels.every((level, at) => level === pixels[at % 4]);
}
