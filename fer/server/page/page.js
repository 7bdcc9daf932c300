// Joins the page's controls to the photos and the camera.

import { watch } from "./camera.js";
import { Card } from "./card.js";
import { predict } from "./service.js";

const [choose, camera, clear, files, status, live, photos] = [
  "choose", "camera", "clear", "files", "status", "live", "photos",
].map((id) => document.getElementById(id));

let queue = Promise.resolve(); // photos go one by one, so that one page never fills the service
let watching = null;

function addPhotos(chosen) {
  const cards = [...chosen].map((file) => {
    const image = Object.assign(new Image(), { alt: file.name, src: URL.createObjectURL(file) });
    const card = new Card(file.name, image);
    image.onload = image.onerror = ({ type }) => {
      URL.revokeObjectURL(image.src);
      if (type === "error") {
        image.remove();
        card.stage.before("This browser cannot show this kind of picture."); // where no label can cover it
      }
    };
    queue = queue.then(() => card.element.isConnected && answer(file, card));
    return card.element;
  });
  photos.prepend(...cards);
  clear.hidden = !photos.children.length;
}

async function answer(file, card) {
  try {
    const found = await predict(file);
    card.show(found);
    const count = found.faces.length;
    const summary = count === 1 ? `one face, ${found.faces[0].expression}` : `${count || "no"} faces`;
    status.textContent = `${file.name}: ${summary}.`;
  } catch (error) {
    card.fail(error.message);
    status.textContent = `${file.name} could not be read.`;
  }
}

async function toggleCamera() {
  if (watching) return watching.abort();
  const { signal } = (watching = new AbortController());
  camera.textContent = "Turn off the camera";
  status.textContent = "";
  try {
    await watch(live, signal);
  } catch (error) {
    if (!signal.aborted) status.textContent = error.message;
  }
  watching = null;
  camera.textContent = "Turn on the camera";
}

camera.onclick = toggleCamera;
choose.onclick = () => files.click();
files.onchange = () => {
  addPhotos(files.files);
  files.value = ""; // or the same file could not be chosen again
};
clear.onclick = () => {
  photos.replaceChildren();
  status.textContent = "";
  clear.hidden = true;
  choose.focus();
};
document.onpaste = (event) => addPhotos(event.clipboardData.files);
document.ondragover = (event) => {
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  addPhotos(event.dataTransfer.files);
};
