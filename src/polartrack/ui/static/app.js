// The page's state and commands. The server holds the work; this holds only what is being looked at.

import { $, clamp, request } from "./common.js";
import { doubts, notify, renderPanels } from "./panels.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

// Each look at a running job takes time from it, which matters most where cores are few.
const WATCH_MS = clamp(700 / (navigator.hardwareConcurrency || 2), 80, 350);
// After a jump in a picture above this size, its preview shows while the exact pixels are on their way.
const LARGE_PIXELS = 1e6;
const PAINT_MS = 30;

let state = null; // the server's latest answer, always for the frame on show
let picture = {}; // which frame is on show, and whether only as a preview
let playhead = Math.trunc(location.hash.slice(1)) || 0;
let selected = null;
let armed = null; // "new" or "redraw" while the next drag must draw, even over a box
let [following, scrubbing, playing] = [false, false, null];
let [watchedJob, watchTimer, addressTimer] = [null, null, null];
let [loading, stale] = [null, false];
let changes = Promise.resolve();

const selectedTarget = () => state.targets.find(({ id }) => id === selected);
const stage = new Stage({ onBox: saveBox, onSelect: select });
const timeline = new Timeline({ onSeek: seek, onSelect: select });

function render() {
  const drawnHere = selectedTarget()?.keyframes.includes(state.frame);
  const drawsFor = armed === "new" || (drawnHere && !armed) ? null : selected;
  const mode = state.job?.running || playing ? "locked" : armed ? "drawing" : "";
  const scene = { ...state, selected, playhead, playing, drawsFor, mode };
  renderPanels(scene);
  timeline.render(scene);
  stage.render(scene);
}

/** Bring the page up to date. Calls made meanwhile fold into one more round, so scrubbing never queues up. */
function refresh() {
  stale = true;
  loading ??= (async () => {
    try {
      while (stale) {
        stale = false;
        await load();
      }
    } catch (error) {
      playing = null;
      notify(error.message, "lost");
    }
    loading = null;
  })();
  return loading;
}

/** The frame as a bitmap, with what it is; null if it is on show already. */
async function fetchPicture(frame, video, moving) {
  const preview = moving || (Math.abs(frame - picture.frame) > 1 && video.width * video.height > LARGE_PIXELS);
  if (frame === picture.frame && (preview || !picture.preview)) return null;
  const image = await request(`frames/${frame}?preview=${preview}`);
  return [await createImageBitmap(await image.blob()), { frame, preview }];
}

async function load() {
  const followed = following;
  const asked = request(`api/state?frame=${playhead}&follow=${followed}`).then((answer) => answer.json());
  // Where the frame is known beforehand, its decoding starts at once.
  const { frame, video, job } = followed || !state ? await asked : { ...state, frame: playhead };
  const moving = Boolean(scrubbing || playing || (followed && job?.running));
  const [next, fetched] = await Promise.all([asked, fetchPicture(frame, video, moving)]);
  const running = next.job?.running;
  if (fetched) stage.setPicture(fetched[0], (picture = fetched[1]));
  state = next;
  if (followed ? following : !stale) playhead = state.frame;
  if (!running && !stale) following = false;
  if (!selectedTarget()) selected = state.targets.at(-1)?.id ?? null;
  // Browsers limit how often the address may change.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#${state.frame}`), 300);
  render();
  clearTimeout(watchTimer);
  if (running) [watchedJob, watchTimer] = [state.job.id, setTimeout(refresh, WATCH_MS)];
  else if (watchedJob && watchedJob === state.job?.id) report(state.job);
  if (picture.preview && !moving) {
    await new Promise((painted) => setTimeout(painted, PAINT_MS)); // the exact pixels would hold up the preview
    stale = true;
  }
}

function report({ error, output, stopped, warnings }) {
  watchedJob = null;
  const lines = [...(output ? [`${stopped ? "Stopped early. Saved a part in" : "Saved"} ${output}`] : []), ...warnings];
  if (error) notify(error, "lost");
  else if (lines.length) notify(lines.join("\n"), warnings.length || stopped ? "uncertain" : "tracking");
}

/** Send one change after those before it, then show the outcome. `body` is a function, read at its turn. */
function change(action, body = () => ({}), onAnswer = () => {}) {
  changes = changes.then(async () => {
    $("notice").hidden = true;
    try {
      onAnswer(await (await request(`api/${action}`, body())).json());
    } catch (error) {
      notify(error.message, "lost");
    }
    await refresh();
  });
  return changes;
}

function saveBox(id, pose) {
  const { frame } = state;
  armed = null;
  return change("draw", () => ({ id, frame, pose }), (answer) => (selected = answer));
}

function select(id) {
  selected = id;
  render();
}

function seek(frame, settled = true) {
  [playhead, scrubbing, following, playing] = [clamp(frame, 0, state.video.length - 1), !settled, false, null];
  render();
  refresh();
}

async function play() {
  const last = state.video.length - 1;
  const run = (playing = { from: playhead < last ? playhead : 0, at: performance.now() });
  following = false;
  while (playing === run) {
    playhead = Math.min(run.from + Math.floor(((performance.now() - run.at) / 1000) * state.video.fps), last);
    if (playhead === last) playing = null;
    if (playhead !== state.frame || !playing) await refresh();
    await new Promise(requestAnimationFrame);
  }
}

function track(backward) {
  const frame = playhead;
  [playing, armed] = [null, null];
  change("track", () => ({ frame, backward, id: selected }), (job) => ([watchedJob, following] = [job, true]));
}

function goToDoubt(sign) {
  const all = sign > 0 ? doubts(state.targets) : doubts(state.targets).reverse();
  const doubt = all.find(({ frame }) => sign * (frame - playhead) > 0) ?? all[0];
  if (!doubt) return;
  selected = doubt.id;
  seek(doubt.frame);
}

function tilt(degrees) {
  if (!selectedTarget()?.pose) return;
  change("draw", () => {
    const { id, pose } = selectedTarget();
    return { id, frame: state.frame, pose: { ...pose, angle: pose.angle + degrees } };
  });
}

function arm(kind) {
  armed = armed === kind ? null : kind;
  render();
}

// A command with a button has that button's id.
const commands = {
  previous: (times = 1) => seek(playhead - times),
  next: (times = 1) => seek(playhead + times),
  play: () => (playing ? seek(playhead) : play()),
  forward: () => track(false),
  backward: () => track(true),
  stop() {
    armed = null;
    if (state.job?.running) change("stop");
    else seek(playhead);
  },
  nextDoubt: () => goToDoubt(1),
  add: () => arm("new"),
  clear: () => selectedTarget()?.status && change("clear", () => ({ id: selected, frame: state.frame })),
  undo: () => change("undo"),
  zoomIn: () => stage.zoom(1.5),
  zoomOut: () => stage.zoom(1 / 1.5),
  fit: () => stage.zoom(0),
  export: () => $("export-dialog").showModal(),
  help: () => $("help-dialog").showModal(),
  dismiss: () => ($("notice").hidden = true),
};
for (const [id, command] of Object.entries(commands)) {
  $(id).onclick = (event) => {
    if (event.detail) $(id).blur(); // so that Space plays, and does not press the button again
    if (state) command();
  };
}

const keys = {
  arrowleft: (shift) => commands.previous(shift ? 10 : 1),
  arrowright: (shift) => commands.next(shift ? 10 : 1),
  home: () => seek(0),
  end: () => seek(Infinity),
  " ": commands.play,
  t: track,
  escape: commands.stop,
  d: (shift) => goToDoubt(shift ? -1 : 1),
  n: commands.add,
  r: () => arm("redraw"),
  "[": () => tilt(-2),
  "]": () => tilt(2),
  delete: commands.clear,
  backspace: commands.clear,
  "ctrl+z": (shift) => shift || commands.undo(),
  "+": commands.zoomIn,
  "=": commands.zoomIn,
  "-": commands.zoomOut,
  0: commands.fit,
  e: commands.export,
  "?": commands.help,
};
for (let place = 0; place < 9; place++) keys[place + 1] = () => select(state.targets[place]?.id ?? selected);

document.onkeydown = (event) => {
  const { target, key } = event;
  if (!state || document.querySelector("dialog[open]") || (key === " " && target.matches("button"))) return;
  if (target.matches("input")) {
    if (key === "Enter" || key === "Escape") target.blur();
    return;
  }
  const command = keys[(event.ctrlKey || event.metaKey ? "ctrl+" : "") + key.toLowerCase()];
  if (!command || (event.altKey && key.startsWith("Arrow"))) return;
  event.preventDefault();
  command(event.shiftKey);
};

$("frame").onchange = () => seek(Math.trunc($("frame").value));
$("targets").onclick = ({ target }) => {
  const id = target.closest("li")?.dataset.id;
  if (target.closest("button")) change("remove", () => ({ id }));
  else if (id) select(id);
};
$("targets").onchange = ({ target }) => {
  const body = { id: target.closest("li").dataset.id, name: target.value };
  change("rename", () => body);
};

const form = $("export-dialog").querySelector("form");
form.onchange = () => (form.smooth.disabled = !form.querySelector("[data-smooths]:checked"));
form.onsubmit = ({ submitter }) => {
  const { kind, smooth } = Object.fromEntries(new FormData(form));
  if (submitter.value) change("export", () => ({ kind, smooth: smooth || null }), (job) => (watchedJob = job));
};

refresh();
