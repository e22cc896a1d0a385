// The text and buttons round the picture. Names only ever go into textContent or value.

import { $, colourOf } from "./common.js";

/** Show a message in the colour of a status. */
export function notify(text, status) {
  Object.assign($("notice"), { hidden: false, className: status });
  $("notice").firstElementChild.textContent = text[0].toUpperCase() + text.slice(1);
}

/** The first frames of all uncertain or lost stretches, in order, each with its target. */
export function doubts(targets) {
  const startsOf = ({ id, spans }) =>
    spans
      .filter(([start, , status], i) => status !== "tracking" && !(spans[i - 1]?.[1] === start && spans[i - 1][2] !== "tracking"))
      .map(([frame]) => ({ frame, id }));
  return targets.flatMap(startsOf).sort((a, b) => a.frame - b.frame);
}

export function renderPanels(scene) {
  const { video, job, targets, time } = scene;
  const [busy, selected] = [job?.running ?? false, targets.find(({ id }) => id === scene.selected)];
  document.title = `${video.name} · polartrack`;
  $("video-name").textContent = video.name;
  $("video-facts").textContent = `${video.width} × ${video.height} · ${+video.fps.toFixed(2)} fps`;
  $("saved").textContent = `Saved in ${scene.project}`;
  $("undo").title = `Undo ${scene.undo ?? ""} (Ctrl+Z)`;
  $("add").ariaPressed = scene.mode === "drawing" && !scene.drawsFor;
  const [icon, address] = [$("play").querySelector("use").href, `icons.svg#${scene.playing ? "pause" : "play"}`];
  if (icon.baseVal !== address) icon.baseVal = address; // setting it fetches the icons again
  if (document.activeElement !== $("frame")) $("frame").value = scene.frame;
  const clock = `${Math.floor(time / 60)}:${(time % 60).toFixed(3).padStart(6, "0")}`;
  $("clock").textContent = `/ ${video.length - 1} · ${clock}`;
  $("hint").textContent = hint(scene, selected);

  const enabled = {
    undo: scene.undo && !busy,
    export: targets.length && !busy,
    add: !busy,
    clear: selected?.status && !busy,
    forward: targets.length && !busy && scene.frame < video.length - 1,
    backward: targets.length && !busy && scene.frame > 0,
    nextDoubt: doubts(targets).length,
  };
  for (const [id, on] of Object.entries(enabled)) $(id).disabled = !on;
  [$("start").hidden, $("busy").hidden, $("steps").hidden] = [busy, !busy, targets.length > 0];
  if (busy) {
    $("busy").querySelector("progress").value = job.done / Math.max(job.total, 1);
    $("busy").querySelector("span").textContent = `${job.label} · ${Math.round(job.fps)} fps`;
  }
  renderTargets(scene, busy);
}

function hint({ mode, drawsFor, job }, selected) {
  if (mode === "locked") return `${job?.running ? job.label : "Playing"}. Esc stops.`;
  if (drawsFor) return `Drag a box round ${selected.name} to correct it here, or press N for a new target.`;
  if (mode === "drawing" || !selected) return "Drag a box round the object to track.";
  return "Drag the box or its handles to adjust it, or drag elsewhere for a new target. T tracks forward.";
}

function renderTargets({ targets, selected, frame }, busy) {
  const list = $("targets");
  while (list.children.length > targets.length) list.lastElementChild.remove();
  while (list.children.length < targets.length) list.append($("target").content.cloneNode(true));
  targets.forEach((target, place) => {
    const item = list.children[place];
    const [name, status] = [item.querySelector("input"), item.querySelector(".status")];
    const drawn = target.keyframes.includes(frame);
    item.dataset.id = target.id;
    item.ariaCurrent = target.id === selected;
    item.style.setProperty("--colour", colourOf(target));
    if (document.activeElement !== name) name.value = target.name;
    name.disabled = item.querySelector("button").disabled = busy;
    status.className = `status ${target.status ?? ""}`;
    status.textContent = drawn ? "drawn" : (target.status ?? "no box here");
    item.querySelector(".figures").textContent =
      target.pose && !drawn ? `score ${target.score.toFixed(2)} · ${Math.round(target.angle)}°` : "";
  });
}
