/** The lanes under the waveform: drawing them, and editing them with a pointer. */

import { byId, clock, type PageData, type Span, type Turn } from "./data";
import { type Edits, MIN_TURN_SECONDS } from "./edits";
import type { Player } from "./player";

const LANE_PIXELS = 34;
const RULER_PIXELS = 22;
const GRIP_PIXELS = 6;
const TICK_SECONDS = [0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];

interface Drag {
  readonly part: "start" | "end" | "body" | "new";
  readonly turn: Turn;
  readonly from: { readonly x: number; readonly y: number };
  preview?: Turn;
}

export function eventKinds(data: PageData): string[] {
  return [...new Set(data.result.events.map((event) => event.kind.split(":")[0]!))];
}

export function colourOf(data: PageData, edits: Edits, speaker: string): string {
  return data.colours[edits.speakers.indexOf(speaker) % data.colours.length] ?? data.eventColour;
}

export class Lanes {
  private readonly canvas = byId<HTMLCanvasElement>("lanes");
  private readonly context = this.canvas.getContext("2d")!;
  private readonly kinds: string[];
  private drag: Drag | undefined;
  private scheduled = false;

  constructor(
    private readonly data: PageData,
    private readonly edits: Edits,
    private readonly player: Player,
  ) {
    this.kinds = eventKinds(data);
    const redraw = () => this.redrawSoon();
    player.addEventListener("move", redraw);
    edits.addEventListener("change", redraw);
    edits.addEventListener("select", redraw);
    new ResizeObserver(redraw).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
    this.canvas.onpointerdown = (event) => this.press(event);
    this.canvas.onpointermove = (event) => this.move(event);
    this.canvas.onpointerup = (event) => this.release(event);
    this.canvas.onpointercancel = () => (this.drag = undefined);
    this.canvas.onwheel = (event) => {
      if (event.ctrlKey) player.zoom(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX);
      else if (event.shiftKey || event.deltaX) player.scrollBy(event.deltaX || event.deltaY);
      else return;
      event.preventDefault();
    };
  }

  private speakerAt(y: number): string | undefined {
    return this.edits.speakers[Math.floor((y - RULER_PIXELS) / LANE_PIXELS)];
  }

  private grab({ offsetX: x, offsetY: y }: PointerEvent): Drag | undefined {
    const speaker = this.speakerAt(y);
    if (speaker === undefined) return undefined;
    const [time, grip] = [this.player.timeAt(x), GRIP_PIXELS / this.player.pixelsPerSecond];
    const own = this.edits.turns.filter((turn) => turn.speaker === speaker);
    const under = (margin: number) => own.find((t) => t.start - margin <= time && time <= t.end + margin);
    const turn = under(0) ?? under(grip);
    const from = { x, y };
    if (!turn) return { part: "new", from, turn: { start: time, end: time, speaker, confidence: null, channel: null } };
    const edge = Math.min(grip, (turn.end - turn.start) / 3);
    return { part: time < turn.start + edge ? "start" : time > turn.end - edge ? "end" : "body", turn, from };
  }

  private press(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.drag = this.grab(event);
    this.canvas.setPointerCapture(event.pointerId);
  }

  private move(event: PointerEvent): void {
    const drag = this.drag;
    if (!drag) {
      const part = this.grab(event)?.part;
      this.canvas.style.cursor = part === "body" ? "grab" : part === "new" ? "crosshair" : part ? "ew-resize" : "";
      return;
    }
    if (!drag.preview && Math.hypot(event.offsetX - drag.from.x, event.offsetY - drag.from.y) < 4) return;
    const [time, { turn }] = [this.player.timeAt(event.offsetX), drag];
    const changes = {
      start: { start: Math.min(time, turn.end - MIN_TURN_SECONDS) },
      end: { end: Math.max(time, turn.start + MIN_TURN_SECONDS) },
      body: { speaker: this.speakerAt(event.offsetY) ?? turn.speaker },
      new: { start: Math.min(time, turn.start), end: Math.max(time, turn.start) },
    };
    drag.preview = { ...turn, ...changes[drag.part] };
    this.redrawSoon();
  }

  private release(event: PointerEvent): void {
    if (event.button !== 0) return;
    const { part, turn, preview } = this.drag ?? {};
    this.drag = undefined;
    if (!preview || !turn || (part === "body" && preview.speaker === turn.speaker)) {
      this.player.seek(this.player.timeAt(event.offsetX));
      this.edits.select(part === "new" ? undefined : turn);
    } else if (part === "new") {
      this.edits.add(preview.start, preview.end, preview.speaker);
    } else {
      this.edits.change(turn, preview);
    }
    this.redrawSoon();
  }

  private redrawSoon(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    requestAnimationFrame(() => {
      this.scheduled = false;
      this.draw();
    });
  }

  private draw(): void {
    const { canvas, context, edits, player } = this;
    const width = canvas.clientWidth;
    const height = RULER_PIXELS + LANE_PIXELS * (edits.speakers.length + this.kinds.length);
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    context.scale(devicePixelRatio, devicePixelRatio);
    const [first, scale, ink] = [player.timeAt(0), player.pixelsPerSecond, getComputedStyle(canvas).color];
    const last = first + width / scale;
    if (!(scale > 0)) return;
    this.drawRuler(first, last, scale, height, ink);

    const bar = (span: Span, lane: number, colour: string, alpha: number, outlined = false) => {
      if (span.end < first || span.start > last) return;
      const [x, y] = [(span.start - first) * scale, RULER_PIXELS + lane * LANE_PIXELS + 5];
      context.beginPath();
      context.roundRect(x, y, Math.max(1, (span.end - span.start) * scale - 1), LANE_PIXELS - 10, 3);
      Object.assign(context, { fillStyle: colour, globalAlpha: alpha }).fill();
      context.globalAlpha = 1;
      if (outlined) Object.assign(context, { strokeStyle: ink, lineWidth: 2 }).stroke();
    };
    const preview = this.drag?.preview;
    for (const turn of preview ? [...edits.turns, preview] : edits.turns) {
      if (preview && turn === this.drag?.turn) continue;
      const [lane, colour] = [edits.speakers.indexOf(turn.speaker), colourOf(this.data, edits, turn.speaker)];
      bar(turn, lane, colour, 0.35 + 0.65 * (turn.confidence ?? 1), turn === edits.selected || turn === preview);
    }
    for (const event of this.data.result.events) {
      bar(event, edits.speakers.length + this.kinds.indexOf(event.kind.split(":")[0]!), this.data.eventColour, 1);
    }
    context.fillStyle = "#e15759";
    context.fillRect((player.time - first) * scale, 0, 1, height);
  }

  private drawRuler(first: number, last: number, scale: number, height: number, ink: string): void {
    const tick = TICK_SECONDS.find((seconds) => seconds * scale > 70) ?? 86400;
    Object.assign(this.context, { fillStyle: ink, font: "11px system-ui, sans-serif" });
    for (let time = Math.ceil(first / tick) * tick; time < last; time += tick) {
      const x = Math.round((time - first) * scale);
      this.context.globalAlpha = 0.1;
      this.context.fillRect(x, 0, 1, height);
      this.context.globalAlpha = 0.65;
      this.context.fillText(clock(time, tick < 1 ? 1 : 0), x + 4, 15);
    }
  }
}
