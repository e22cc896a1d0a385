// The picture and its boxes: zoom, pan, draw, move, resize and tilt.
// A pose is {cx, cy, w, h, angle}, in the frame's pixels and clockwise degrees.

import { $, clamp, colourOf, drag } from "./common.js";

const CORNERS = [[-1, -1], [1, -1], [1, 1], [-1, 1]];
const MARGIN = 14;
const HINT_ROOM = 28;
const SHORTEST_DRAG = 4;
const TURN_HANDLE = 24;

function turn([x, y], degrees) {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
  return [x * cos - y * sin, x * sin + y * cos];
}

/** A point given along the pose's own axes, from its centre. */
function pointOf(pose, across, down) {
  const [x, y] = turn([across, down], pose.angle);
  return [pose.cx + x, pose.cy + y];
}

function poseBetween([x1, y1], [x2, y2], angle) {
  const [w, h] = turn([x2 - x1, y2 - y1], -angle).map(Math.abs);
  return { cx: (x1 + x2) / 2, cy: (y1 + y2) / 2, w, h, angle };
}

function add(parent, tag, attributes) {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

export class Stage {
  #picture = $("picture");
  #overlay = $("overlay");
  #view = null; // {scale, x, y} once zoomed or panned
  #draft = null; // the box under the pointer, or on its way to the server
  #scene = null;

  /** `onBox(id, pose)` saves a box and resolves once the scene shows it. `onSelect(id)` reports a click. */
  constructor({ onBox, onSelect }) {
    Object.assign(this, { onBox, onSelect });
    new ResizeObserver(() => this.#layOut()).observe($("stage"));
    this.#overlay.oncontextmenu = (event) => event.preventDefault();
    this.#overlay.onpointerdown = (event) => this.#scene && this.#press(event);
    this.#overlay.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY, -100, 100) / 400), this.#onStage(event));
    };
  }

  setPicture(bitmap, { frame, preview }) {
    Object.assign(this.#picture, { width: bitmap.width, height: bitmap.height });
    this.#picture.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
    Object.assign(this.#picture.dataset, { frame, preview });
  }

  /** `scene` has the video, targets, selected id, the id that a new box is for, and the mode. */
  render(scene) {
    this.#scene = scene;
    this.#overlay.setAttribute("class", scene.mode);
    this.#layOut();
  }

  zoom(factor, [atX, atY] = [$("stage").clientWidth / 2, $("stage").clientHeight / 2]) {
    const { scale, x, y } = this.#transform;
    const next = Math.min(scale * factor, 40);
    const view = { scale: next, x: atX - ((atX - x) * next) / scale, y: atY - ((atY - y) * next) / scale };
    this.#view = next > this.#fitted.scale ? view : null;
    this.#layOut();
  }

  get #fitted() {
    const { width, height } = this.#scene.video;
    const [across, down] = [$("stage").clientWidth, $("stage").clientHeight - HINT_ROOM];
    const scale = Math.min((across - 2 * MARGIN) / width, (down - 2 * MARGIN) / height);
    return { scale, x: (across - scale * width) / 2, y: (down - scale * height) / 2 };
  }

  get #transform() {
    return this.#view ?? this.#fitted;
  }

  #onStage(event) {
    const { left, top } = $("stage").getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  #inFrame(event) {
    const [{ scale, x, y }, [atX, atY], video] = [this.#transform, this.#onStage(event), this.#scene.video];
    return [clamp((atX - x) / scale, 0, video.width), clamp((atY - y) / scale, 0, video.height)];
  }

  #layOut() {
    if (!this.#scene) return;
    const [{ scale, x, y }, { video, targets }] = [this.#transform, this.#scene];
    Object.assign(this.#picture.style, {
      left: `${x}px`,
      top: `${y}px`,
      width: `${video.width * scale}px`,
      height: `${video.height * scale}px`,
      imageRendering: scale >= 4 ? "pixelated" : "auto",
    });
    $("fit").textContent = `${Math.round(scale * 100)}%`;
    this.#overlay.replaceChildren();
    // Small boxes lie on top, so that one inside another can be picked.
    const shown = targets.filter((target) => target.pose && target.id !== this.#draft?.id);
    for (const target of shown.sort((a, b) => b.pose.w * b.pose.h - a.pose.w * a.pose.h)) this.#drawBox(target);
    if (this.#draft) this.#drawBox({ ...targets.find(({ id }) => id === this.#draft.id), ...this.#draft });
  }

  #drawBox(target) {
    const [{ scale, x, y }, { pose, id }] = [this.#transform, target];
    const place = (across, down) => pointOf(pose, across, down).map((value, axis) => value * scale + [x, y][axis]);
    const corners = CORNERS.map(([across, down]) => place((across * pose.w) / 2, (down * pose.h) / 2));
    const group = add(this.#overlay, "g", { class: target.status ?? "", "data-id": id ?? "" });
    group.style.setProperty("--colour", id ? colourOf(target) : "#fff");
    for (const kind of ["shadow", "outline"]) add(group, "polygon", { points: corners.join(" "), class: kind });
    const [left, bottom] = [Math.min(...corners.map((p) => p[0])), Math.max(...corners.map((p) => p[1]))];
    add(group, "text", { x: left, y: bottom + 18 }).textContent = target.name ?? "";
    if (id !== this.#scene.selected || this.#scene.mode) return;
    const [[x1, y1], [x2, y2]] = [place(0, -pose.h / 2), place(0, -pose.h / 2 - TURN_HANDLE / scale)];
    add(group, "line", { x1, y1, x2, y2 });
    add(group, "circle", { cx: x2, cy: y2, r: 6, class: "turn" });
    corners.forEach(([cx, cy], corner) => add(group, "circle", { cx, cy, r: 4.5, "data-corner": corner }));
  }

  #press(event) {
    if (event.button || event.shiftKey) return this.#pan(event);
    if (this.#scene.mode === "locked" || this.#draft) return;
    const target = this.#scene.targets.find(({ id }) => id === event.target.closest("g")?.dataset.id);
    const id = target?.id ?? this.#scene.drawsFor;
    const poseAt = this.#gesture(event, target?.pose);
    if (target) this.onSelect(id);
    const move = (now) => {
      if (!this.#draft && Math.hypot(now.clientX - event.clientX, now.clientY - event.clientY) < SHORTEST_DRAG) return;
      this.#draft = { id, pose: poseAt(this.#inFrame(now), now) };
      this.#layOut();
    };
    drag(this.#overlay, event, move, async (released) => {
      if (released && this.#draft) await this.onBox(id, this.#draft.pose);
      this.#draft = null;
      this.#layOut();
    });
  }

  /** The function from the pointer's place to a pose, for whatever was pressed. */
  #gesture(event, pose) {
    const from = this.#inFrame(event);
    if (!pose) return (to) => poseBetween(from, to, 0);
    if (event.target.dataset.corner) {
      const [across, down] = CORNERS[event.target.dataset.corner];
      return (to) => poseBetween(pointOf(pose, (-across * pose.w) / 2, (-down * pose.h) / 2), to, pose.angle);
    }
    if (event.target.matches(".turn")) {
      return (_, now) => {
        const [{ scale, x, y }, [atX, atY]] = [this.#transform, this.#onStage(now)];
        const radians = Math.atan2(atX - x - pose.cx * scale, y + pose.cy * scale - atY);
        return { ...pose, angle: Math.round((radians * 180) / Math.PI) };
      };
    }
    return ([x, y]) => ({ ...pose, cx: pose.cx + x - from[0], cy: pose.cy + y - from[1] });
  }

  #pan(event) {
    const { scale, x, y } = this.#transform;
    drag(this.#overlay, event, (now) => {
      this.#view = { scale, x: x + now.clientX - event.clientX, y: y + now.clientY - event.clientY };
      this.#layOut();
    });
  }
}
