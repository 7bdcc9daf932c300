// Shows one picture, or the camera, with its answers. Names are only ever set as text.

import { model } from "./service.js";

const copyOf = (id) => document.getElementById(id).content.firstElementChild.cloneNode(true);
const percent = (share) => `${Math.round(100 * share)}%`;

export class Card {
  constructor(title, media) {
    this.element = copyOf("card");
    this.stage = this.element.querySelector(".stage");
    this.element.querySelector("h2").textContent = title;
    this.stage.prepend(media);
    this.say("Looking for faces…");
  }

  say(message) {
    this.element.querySelector(".message").textContent = message;
  }

  fail(message) {
    this.element.classList.add("failed");
    this.say(message);
  }

  show({ width, height, faces }) {
    this.stage.style.setProperty("--shape", width / height);
    this.say(faces.length ? "" : "No face was found.");
    this.element.querySelector(".boxes").replaceChildren(...faces.map((face) => box(face, width, height)));
    this.element.querySelector(".faces").replaceChildren(...faces.map(details));
  }
}

function paint(element, name) {
  const { colour, ink } = model.classes.find((known) => known.name === name);
  element.style.setProperty("--colour", colour);
  element.style.setProperty("--ink", ink);
  return element;
}

function box(face, width, height) {
  const frame = paint(document.createElement("div"), face.expression);
  frame.classList.toggle("doubted", Boolean(face.doubt));
  frame.classList.toggle("at-top", face.y < height / 8);
  frame.style.left = `${(100 * face.x) / width}%`;
  frame.style.top = `${(100 * face.y) / height}%`;
  frame.style.width = `${(100 * face.width) / width}%`;
  frame.style.height = `${(100 * face.height) / height}%`;
  const label = frame.appendChild(document.createElement("span"));
  label.textContent = face.face;
  label.appendChild(document.createElement("span")).textContent = ` ${face.expression}${face.doubt && "?"}`;
  return frame;
}

function details(face) {
  const section = paint(copyOf("face"), face.expression);
  section.querySelector("h3").textContent = `Face ${face.face}: ${face.expression}`;
  section.querySelector(".doubt").textContent = face.doubt && `Doubtful: ${face.doubt}`;
  for (const { name } of model.classes) {
    const row = section.querySelector("table").appendChild(paint(copyOf("probability"), name));
    row.querySelector("th").textContent = name;
    row.querySelector(".share").textContent = row.querySelector("div").style.width = percent(face[`p_${name}`]);
  }
  return section;
}
