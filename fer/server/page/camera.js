// Sends the camera's frames one at a time, so that a slow service skips frames and never falls behind.

import { Card } from "./card.js";
import { BusyError, predict } from "./service.js";

const LONGEST_SIDE = 960; // pixels that are sent
const PAUSE_MILLISECONDS = 100; // faster answers cannot be read
const CAUSES = {
  NotAllowedError: "The browser was not allowed to use the camera. Allow it in this site's settings.",
  NotFoundError: "No camera was found.",
  NotReadableError: "The camera cannot be read. Another program may be using it.",
};

/** Show the camera in `place` until `signal` aborts. */
export async function watch(place, signal) {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers offer the camera only on localhost or over HTTPS. Choose photos instead.");
  }
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: "user" } }).catch((error) => {
    throw new Error(CAUSES[error.name] ?? `The camera did not start: ${error.message}`);
  });
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true });
  const card = new Card("Camera", video);
  const close = () => {
    stream.getTracks().forEach((track) => track.stop());
    card.element.remove();
  };
  signal.addEventListener("abort", close); // at once, and not only when the last answer has come
  try {
    place.append(card.element);
    video.ariaLabel = "The camera's picture";
    video.srcObject = stream;
    await video.play();
    while (!signal.aborted) {
      if (!stream.active) throw new Error("The camera has stopped.");
      await Promise.all([answer(video, card), new Promise((done) => setTimeout(done, PAUSE_MILLISECONDS))]);
    }
  } finally {
    close();
  }
}

async function answer(video, card) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(video.videoWidth, video.videoHeight));
  const canvas = new OffscreenCanvas(scale * video.videoWidth, scale * video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
  try {
    card.show(await predict(await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 })));
  } catch (error) {
    if (!(error instanceof BusyError)) throw error;
    card.say(error.message);
  }
}
