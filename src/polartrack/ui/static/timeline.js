// A ruler of frames, and a lane for each target, coloured by status.

import { $, clamp, colourOf, drag } from "./common.js";

const [NAMES, RIGHT, RULER, LANE, BAR] = [130, 18, 30, 24, 14];

export class Timeline {
  #canvas = $("timeline");
  #scene = null;

  /** `onSeek(frame, settled)` reports scrubbing, and `onSelect(id)` a press on a lane. */
  constructor({ onSeek, onSelect }) {
    new ResizeObserver(() => this.#scene && this.render(this.#scene)).observe($("lanes"));
    this.#canvas.onpointerdown = (event) => {
      const target = this.#scene?.targets[Math.floor((event.offsetY - RULER) / LANE)];
      if (target) onSelect(target.id);
      if (!this.#scene || event.offsetX < NAMES - 8) return;
      let frame = this.#frameAt(event);
      onSeek(frame, true);
      drag(this.#canvas, event, (now) => onSeek((frame = this.#frameAt(now)), false), () => onSeek(frame, true));
    };
  }

  get #frameWidth() {
    return (this.#canvas.clientWidth - NAMES - RIGHT) / this.#scene.video.length;
  }

  #frameAt(event) {
    return clamp(Math.floor((event.offsetX - NAMES) / this.#frameWidth), 0, this.#scene.video.length - 1);
  }

  render(scene) {
    this.#scene = scene;
    const [canvas, { video, targets }] = [this.#canvas, scene];
    const height = RULER + LANE * Math.max(targets.length, 2) + 4;
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, height * devicePixelRatio];
    const [pen, style, unit] = [canvas.getContext("2d"), getComputedStyle(canvas), this.#frameWidth];
    const ink = (name) => (pen.fillStyle = style.getPropertyValue(`--${name}`));
    const middleOf = (frame) => NAMES + (frame + 0.5) * unit;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `11px ${style.fontFamily}`;
    pen.textBaseline = "middle";

    const power = 10 ** Math.max(Math.floor(Math.log10(70 / unit)), 0);
    const tick = power * ([1, 2, 5].find((times) => times * power * unit >= 70) ?? 10);
    for (let frame = 0; frame < video.length; frame += tick) {
      ink("line");
      pen.fillRect(Math.round(middleOf(frame)), 10, 1, height - 14);
      ink("muted");
      pen.fillText(frame, middleOf(frame) + 6, 16);
    }
    pen.fillText("Frame", 14, 16);

    pen.font = `12px ${style.fontFamily}`;
    targets.forEach((target, lane) => {
      const y = RULER + LANE * (lane + 0.5);
      ink("raised");
      if (target.id === scene.selected) pen.fillRect(0, y - LANE / 2, canvas.clientWidth, LANE);
      ink("back");
      pen.fillRect(NAMES, y - BAR / 2, video.length * unit, BAR);
      // Doubtful stretches come last and keep a width, so that even one frame shows in a long video.
      for (const shown of ["tracking", "uncertain", "lost"]) {
        ink(shown);
        for (const [start, end, status] of target.spans) {
          if (status === shown) pen.fillRect(NAMES + start * unit, y - BAR / 2, Math.max((end - start) * unit, 2), BAR);
        }
      }
      ink("text");
      pen.strokeStyle = style.getPropertyValue("--back");
      for (const frame of target.keyframes) {
        const diamond = new Path2D(`M${middleOf(frame)} ${y - 6}l6 6l-6 6l-6 -6z`);
        pen.fill(diamond);
        pen.stroke(diamond);
      }
      pen.fillStyle = colourOf(target);
      pen.fillText(target.name.length > 16 ? `${target.name.slice(0, 15)}…` : target.name, 14, y, NAMES - 26);
    });

    ink("accent");
    pen.fill(new Path2D(`M${middleOf(scene.playhead) - 6} 2h12l-5 7v${height - 11}h-2V9z`));
  }
}
