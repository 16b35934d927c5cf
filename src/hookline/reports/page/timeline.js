// Sessions as lanes on a canvas. Only what is in view is drawn, and marks that would fall on one pixel are drawn once.

const RULER = 30;
const LANE = 62;
const INKS = "card line soft text muted prompt call failed block load loop other overlap".split(" ");
INKS.push("agent0", "agent1", "agent2", "agent3", "agent4", "agent5");
// Each kind's height in its lane. Later kinds are drawn on top, and win a click.
const HEIGHTS = { other: 32, load: 51, call: 32, prompt: 13, loop: 32, failed: 32, block: 32 };

class Timeline {
  lanes = [];
  selected = null;

  constructor(box, items, onPick) {
    this.box = box;
    this.canvas = box.querySelector("canvas");
    this.pen = this.canvas.getContext("2d");
    this.axis = new Axis(items);
    for (const item of items) item.at = this.axis.at(item.time);
    this.fit();
    this.readColours();
    this.listen(onPick);
  }

  /** Each lane has `stretches`, and `shown`: its items that pass the filters. */
  show(lanes) {
    this.lanes = lanes;
    this.overlaps = overlapsOf(lanes.flatMap((lane) => lane.stretches));
    for (const lane of lanes) lane.byKind = Map.groupBy(lane.shown, (item) => item.kind);
    const height = RULER + LANE * Math.max(1, lanes.length);
    this.height = Math.min(height, 478);
    this.canvas.style.height = `${this.height}px`;
    this.box.querySelector(".rest").style.height = `${height - this.height}px`;
    this.redraw();
  }

  readColours() {
    this.ink = {};
    for (const name of INKS) {
      this.canvas.style.color = `var(--${name})`;
      this.ink[name] = getComputedStyle(this.canvas).color;
    }
    const style = getComputedStyle(this.canvas);
    [this.sans, this.mono] = [style.getPropertyValue("--sans"), style.getPropertyValue("--mono")];
    this.redraw();
  }

  get left() { return this.box.clientWidth < 600 ? 112 : 176; }
  get scale() { return (this.box.clientWidth - this.left) / this.span; }
  top(row) { return RULER + row * LANE - this.box.scrollTop; }

  fit() { this.look(-Infinity, Infinity); }

  look(from, span) {
    const margin = this.axis.length * 0.025;
    this.span = Math.min(Math.max(span, 0.1), this.axis.length + 2 * margin);
    this.from = Math.min(Math.max(from, -margin), this.axis.length + margin - this.span);
    this.redraw();
  }

  zoom(factor, around = this.inView(this.selected) ? this.selected.at : this.from + this.span / 2) {
    const span = Math.max(this.span / factor, 0.1);
    this.look(around - ((around - this.from) * span) / this.span, span);
  }

  inView(item) { return item && item.at >= this.from && item.at <= this.from + this.span; }

  select(item) {
    this.selected = item;
    const row = this.lanes.findIndex((lane) => lane.index === item?.lane);
    if (row >= 0) {
      if (!this.inView(item)) this.look(item.at - this.span / 2, this.span);
      const lowest = RULER + (row + 1) * LANE - this.height;
      this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, lowest), row * LANE);
    }
    this.redraw();
  }

  itemAt({ offsetX, offsetY }) {
    const row = Math.floor((offsetY - this.top(0)) / LANE);
    if (!this.lanes[row] || offsetX < this.left || offsetY < RULER) return null;
    const [scale, y] = [this.scale, offsetY - this.top(row)];
    const x = offsetX - this.left + this.from * scale;
    let [best, nearest] = [null, 12];
    for (const item of this.lanes[row].shown) {
      const length = item.kind === "call" || item.kind === "loop" ? item.seconds : 0;
      const aside = Math.max(item.at * scale - x, x - (item.at + length) * scale, 0);
      // A loop is picked by its label, which leaves the calls inside it within reach.
      const distance = Math.hypot(aside, y - (item.kind === "loop" ? 12 : HEIGHTS[item.kind]));
      const bias = item.kind === "block" ? 5 : item.kind === "failed" ? 3 : item.kind === "other" ? -3 : 0;
      if (distance - bias < nearest) [best, nearest] = [item, distance - bias];
    }
    return best;
  }

  listen(onPick) {
    const { box, canvas } = this;
    let drag = null;
    canvas.addEventListener("pointerdown", (event) => {
      drag = { x: event.clientX, from: this.from, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (drag && (drag.moved ||= Math.abs(event.clientX - drag.x) > 4)) {
        this.look(drag.from - (event.clientX - drag.x) / this.scale, this.span);
      } else {
        const item = this.itemAt(event);
        canvas.style.cursor = item ? "pointer" : "grab";
        canvas.title = item ? `${item.name} ${item.text.slice(0, 200)}` : "";
      }
    });
    canvas.addEventListener("pointerup", (event) => {
      const item = drag && !drag.moved && this.itemAt(event);
      if (item) onPick(item);
      drag = null;
    });
    canvas.addEventListener("pointercancel", () => (drag = null));
    const under = (event) => this.from + (event.offsetX - this.left) / this.scale;
    canvas.addEventListener("dblclick", (event) => this.zoom(3, under(event)));
    canvas.addEventListener("wheel", (event) => {
      if (event.ctrlKey || event.metaKey) this.zoom(Math.exp(-event.deltaY / 200), under(event));
      else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.look(this.from + event.deltaX / this.scale, this.span);
      else return;
      event.preventDefault();
    }, { passive: false });
    box.addEventListener("scroll", () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(box);
  }

  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  draw() {
    const { canvas, pen, ink, left, scale, from, height } = this;
    const width = this.box.clientWidth;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.textBaseline = "middle";
    // Far outside the canvas, a shape is slow to draw and no longer exact.
    this.x = (place) => Math.min(Math.max(left + (place - from) * scale, -50), width + 50);
    const ticks = [...this.axis.ticks(from, from + this.span, (width < 600 ? 56 : 84) / scale, 82 / scale)];
    const overlaps = this.overlaps.map(({ start, end }) => this.between(start, end));
    for (const [x, length] of overlaps) this.rectangle(ink.overlap, x, 0, length, height);
    for (const { place } of ticks) this.rectangle(ink.line, Math.round(this.x(place)), 0, 1, height);
    const folds = this.axis.stretches.slice(1).map((stretch, index) => ({
      x: this.x(stretch.at - this.axis.fold / 2),
      text: lengthOf(stretch.start - this.axis.stretches[index].end),
    }));
    for (const { x } of folds) this.dashes(x);
    const first = Math.floor(this.box.scrollTop / LANE);
    this.lanes.slice(first, first + height / LANE + 1).forEach((lane, row) => this.drawLane(lane, this.top(first + row)));
    this.rectangle(ink.card, 0, 0, width, RULER);
    this.rectangle(ink.line, 0, RULER - 1, width, 1);
    for (const [x, length] of overlaps) this.rectangle(ink.prompt, x, RULER - 2, length, 2);
    for (const { place, text } of ticks) {
      if (this.x(place) < width - 24) this.write(text, this.x(place), 15, ink.muted, `11px ${this.sans}`, "center");
    }
    for (const { x, text } of this.axis.fold * scale > 36 ? folds : []) {
      if (x < left + 20) continue;
      this.rectangle(ink.card, x - 18, RULER + 3, 36, 14);
      this.write(text, x, RULER + 10, ink.muted, `10px ${this.sans}`, "center");
    }
    this.rectangle(ink.card, 0, 0, left - 40, RULER - 1);
    this.rectangle(ink.line, 0, RULER - 1, left, 1);
  }

  drawLane(lane, top) {
    const { pen, ink, left } = this;
    for (const { start, end } of lane.stretches) {
      const [x, length] = this.between(start, end);
      this.pill(x - 6, top + 21, length + 12, 22, 6, ink[lane.colour], 0.13);
    }
    for (const [kind, y] of Object.entries(HEIGHTS)) {
      let drawn = -Infinity;
      for (const item of lane.byKind.get(kind) ?? []) {
        if (item.at > this.from + this.span) break;
        const [x, end] = [this.x(item.at), this.x(item.at + item.seconds)];
        if (end < left - 10 || end - drawn < 1) continue;
        drawn = end;
        this.drawMark(item, x, end - x, top + y);
      }
    }
    if (this.selected?.lane === lane.index) {
      const { kind, at, seconds } = this.selected;
      const length = kind === "call" || kind === "loop" ? this.x(at + seconds) - this.x(at) : 0;
      const [reach, rise] = kind === "loop" ? [12, 18] : [10, 11];
      pen.beginPath();
      pen.roundRect(this.x(at) - reach, top + HEIGHTS[kind] - rise, length + 2 * reach, 2 * rise, reach);
      [pen.strokeStyle, pen.lineWidth] = [ink.text, 1.5];
      pen.stroke();
    }
    this.rectangle(ink.card, 0, top, left, LANE);
    this.rectangle(ink.line, left - 1, top, 1, LANE);
    this.rectangle(ink.line, 0, top - 1, this.box.clientWidth, 1);
    const margin = left < 150 ? 8 : 16;
    this.write(lane.title, margin, top + 16, ink[lane.colour], `600 13px ${this.sans}`);
    this.write(lane.short, margin, top + 32, ink.text, `11px ${this.mono}`);
    this.write(this.shortened(lane.place, left - 2 * margin), margin, top + 47, ink.muted, `11px ${this.sans}`);
  }

  drawMark(item, x, length, y) {
    const colour = this.ink[item.kind];
    const polygon = (...corners) => {
      this.pen.beginPath();
      for (const [dx, dy] of corners) this.pen.lineTo(x + dx, y + dy);
      this.pen.closePath();
      [this.pen.fillStyle, this.pen.strokeStyle, this.pen.lineWidth] = [colour, this.ink.card, 2];
      this.pen.stroke();
      this.pen.fill();
    };
    const shapes = {
      other: () => this.pill(x - 2, y - 2, 4, 4, 2, colour),
      load: () => polygon([-3.5, -3.5], [3.5, -3.5], [3.5, 3.5], [-3.5, 3.5]),
      call: () => this.pill(x - 1.5, y - 7, Math.max(3, length), 14, 1.5, colour),
      prompt: () => polygon([-5.5, -4], [5.5, -4], [0, 6]),
      failed: () => polygon([0, -7], [6.5, 6], [-6.5, 6]),
      block: () => polygon([0, -7], [7, 0], [0, 7], [-7, 0]),
      loop: () => {
        this.pill(x - 9, y - 14, length + 18, 28, 9, colour, 0.16);
        [this.pen.strokeStyle, this.pen.lineWidth] = [colour, 1.5];
        this.pen.stroke();
        this.write(`${length > 80 ? "Stop loop " : ""}×${item.count}`, x + length / 2, y - 24, colour, `700 11px ${this.sans}`, "center");
      },
    };
    shapes[item.kind]();
  }

  between(start, end) {
    const x = this.x(this.axis.at(start));
    return [x, this.x(this.axis.at(end)) - x];
  }

  rectangle(colour, ...box) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(...box);
  }

  pill(x, y, width, height, radius, colour, alpha = 1) {
    const { pen } = this;
    pen.beginPath();
    pen.roundRect(x, y, width, height, radius);
    [pen.fillStyle, pen.globalAlpha] = [colour, alpha];
    pen.fill();
    pen.globalAlpha = 1;
  }

  dashes(x) {
    for (let y = RULER; y < this.height; y += 8) this.rectangle(this.ink.other, Math.round(x), y, 1, 4);
  }

  write(text, x, y, colour, font, align = "left") {
    Object.assign(this.pen, { fillStyle: colour, font, textAlign: align });
    this.pen.fillText(text, x, y);
  }

  shortened(text, room) {
    const letters = [...text];
    while (letters.length && this.pen.measureText(letters.join("")).width > room) letters.splice(-2, 2, "…");
    return letters.join("");
  }
}
