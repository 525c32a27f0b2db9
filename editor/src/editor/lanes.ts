/** The waveform and a lane for each speaker: drawing them, and editing turns with a pointer. */

import type { Span, Turn } from "../model/draft";
import { clock } from "../model/time";
import { addTurn, giveTurn, MIN_TURN_SECONDS, newTurn, resizeTurn } from "../model/turns";
import type { Player } from "./player";
import { colourOf } from "./recording";
import type { Session } from "./session";

const WAVE_PIXELS = 54;
const LANE_PIXELS = 31;
const NAME_PIXELS = 15;
const GRIP_PIXELS = 6;
const FIRST_VIEW_SECONDS = 90;
const MIN_VIEW_SECONDS = 2;
const TICK_SECONDS = [0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];
const EVENT_NAMES: Record<string, string> = { dtmf: "Key tones", music: "Music", zeros: "Dead air" };

interface Drag {
  readonly from: { readonly x: number; readonly y: number; readonly first: number };
  /** Nothing, when the waveform is dragged to scroll. */
  readonly held?: { readonly part: "start" | "end" | "body" | "new"; readonly turn: Turn };
  preview?: Turn;
  moved?: boolean;
}

const kindOf = ({ kind }: { kind: string }) => kind.split(":")[0]!;

export class Lanes {
  private readonly context: CanvasRenderingContext2D;
  private readonly kinds: string[];
  private readonly stops: (() => void)[];
  /** The stretch in view. */
  private first: number;
  private seconds: number;
  private lastTime: number;
  private drag: Drag | undefined;
  private frame = 0;
  private drawn: readonly unknown[] = [];

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly session: Session,
    private readonly player: Player,
    private readonly peaks: Uint8Array,
  ) {
    const { start, duration, events } = session.recording;
    this.context = canvas.getContext("2d")!;
    this.kinds = [...new Set(events.map(kindOf))];
    [this.first, this.lastTime] = [start, start];
    this.seconds = Math.max(Math.min(duration, FIRST_VIEW_SECONDS), 0.001);
    const redraw = () => this.redrawSoon();
    const [resizes, scheme] = [new ResizeObserver(redraw), matchMedia("(prefers-color-scheme: dark)")];
    resizes.observe(canvas);
    scheme.onchange = redraw;
    this.stops = [
      session.watch(() => this.content().some((part, index) => part !== this.drawn[index]) && redraw()),
      player.watch(() => this.follow(this.inView(this.lastTime))),
      player.jumped.watch(() => this.follow(true)),
      () => resizes.disconnect(),
      () => (scheme.onchange = null),
    ];
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = (event) => this.release(event);
    canvas.onpointercancel = () => (this.drag = undefined);
    canvas.onwheel = (event) => {
      if (event.ctrlKey) this.zoom(event.deltaY < 0 ? 1.25 : 0.8, this.timeAt(event.offsetX));
      else if (event.shiftKey || event.deltaX) this.scrollTo(this.first + (event.deltaX || event.deltaY) / this.scale);
      else return;
      event.preventDefault();
    };
    this.follow(true);
  }

  destroy(): void {
    for (const stop of this.stops) stop();
    cancelAnimationFrame(this.frame);
  }

  /** `time` stays where it is on the screen. */
  zoom(factor: number, time = this.inView(this.player.time) ? this.player.time : this.first): void {
    const share = (time - this.first) / this.seconds;
    this.seconds = Math.min(Math.max(this.seconds / factor, MIN_VIEW_SECONDS), this.session.recording.duration || 1);
    this.scrollTo(time - share * this.seconds);
  }

  private content(): unknown[] {
    return [this.session.state.turns, this.session.state.speakers, this.session.turn];
  }

  /** Pixels a second. */
  private get scale(): number {
    return this.canvas.clientWidth / this.seconds;
  }

  private timeAt(x: number): number {
    const { start, duration } = this.session.recording;
    return Math.min(Math.max(this.first + x / this.scale, start), start + duration);
  }

  private speakerAt(y: number): string | undefined {
    return this.session.state.speakers[Math.floor((y - WAVE_PIXELS) / LANE_PIXELS)]?.id;
  }

  private inView(time: number): boolean {
    return this.first <= time && time <= this.first + this.seconds;
  }

  private scrollTo(first: number): void {
    const { start, duration } = this.session.recording;
    this.first = Math.max(start, Math.min(first, start + duration - this.seconds));
    this.redrawSoon();
  }

  private follow(wanted: boolean): void {
    this.lastTime = this.player.time;
    const turnPage = wanted && !this.drag && !this.inView(this.lastTime);
    this.scrollTo(turnPage ? this.lastTime - this.seconds / 8 : this.first);
  }

  private grab({ offsetX: x, offsetY: y }: PointerEvent): Drag["held"] {
    const speaker = this.speakerAt(y);
    if (speaker === undefined) return undefined;
    const [time, grip] = [this.timeAt(x), GRIP_PIXELS / this.scale];
    const own = this.session.state.turns.filter((turn) => turn.speaker === speaker);
    const under = (margin: number) => own.find(({ start, end }) => start - margin <= time && time <= end + margin);
    const turn = under(0) ?? under(grip);
    if (!turn) return { part: "new", turn: newTurn({ start: time, end: time }, speaker) };
    const edge = Math.min(grip, (turn.end - turn.start) / 3);
    return { part: time < turn.start + edge ? "start" : time > turn.end - edge ? "end" : "body", turn };
  }

  private press(event: PointerEvent): void {
    if (event.button !== 0) return;
    this.drag = { from: { x: event.offsetX, y: event.offsetY, first: this.first }, held: this.grab(event) };
    this.canvas.setPointerCapture(event.pointerId);
  }

  private move(event: PointerEvent): void {
    const { drag } = this;
    if (!drag) {
      const cursors = { body: "grab", new: "crosshair", start: "ew-resize", end: "ew-resize", wave: "pointer" };
      this.canvas.style.cursor = cursors[this.grab(event)?.part ?? "wave"];
      return;
    }
    const [across, down] = [event.offsetX - drag.from.x, event.offsetY - drag.from.y];
    if (!(drag.moved ||= Math.hypot(across, down) >= 4)) return;
    if (!drag.held) return this.scrollTo(drag.from.first - across / this.scale);
    const [time, { part, turn }] = [this.timeAt(event.offsetX), drag.held];
    const speaker = this.speakerAt(event.offsetY) ?? turn.speaker;
    const changes = {
      start: { start: Math.min(time, turn.end - MIN_TURN_SECONDS) },
      end: { end: Math.max(time, turn.start + MIN_TURN_SECONDS) },
      body: { speaker },
      new: { start: Math.min(time, turn.start), end: Math.max(time, turn.start) },
    };
    // A narrow turn is all edge, so the direction of the drag says what is meant.
    const changesLane = part !== "new" && speaker !== turn.speaker && Math.abs(down) > Math.abs(across);
    drag.preview = { ...turn, ...changes[changesLane ? "body" : part] };
    this.redrawSoon();
  }

  private release(event: PointerEvent): void {
    if (!this.drag) return;
    const [{ session }, { held, preview, moved }] = [this, this.drag];
    this.drag = undefined;
    const turn = session.state.turns.find(({ id }) => id === held?.turn.id);
    if (!moved) this.player.seek(this.timeAt(event.offsetX));
    else if (!preview) return;
    else if (held?.part === "new") session.edit("adding a turn", addTurn(session.state, preview));
    else if (!turn) return;
    else if (preview.speaker !== turn.speaker)
      session.edit("changing the speaker", giveTurn(session.state, turn, preview.speaker));
    else if (held?.part !== "body") session.edit("moving a turn's edge", resizeTurn(session.state, turn, preview));
    session.select(held && { kind: "turn", id: held.turn.id });
    this.redrawSoon();
  }

  private redrawSoon(): void {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  private draw(): void {
    const { canvas, context, session } = this;
    const { speakers, turns } = session.state;
    const [width, height] = [canvas.clientWidth, WAVE_PIXELS + LANE_PIXELS * (speakers.length + this.kinds.length) + 4];
    if (!width) return;
    this.drawn = this.content();
    canvas.style.height = `${height}px`;
    const [columns, rows] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
    if (canvas.width !== columns || canvas.height !== rows) [canvas.width, canvas.height] = [columns, rows];
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, width, height);
    const style = getComputedStyle(canvas);
    const [ink, faint, accent] = ["--ink", "--faint", "--accent"].map((name) => style.getPropertyValue(name)) as [
      string,
      string,
      string,
    ];
    context.font = `11px ${style.fontFamily}`;
    this.drawRuler(height, faint);
    this.drawWave(width, faint, accent);

    const [preview, selected] = [this.drag?.preview, session.turn];
    const shown = preview ? [...turns.filter(({ id }) => id !== preview.id), preview] : turns;
    speakers.forEach((speaker, lane) => {
      this.drawName(speaker.name, lane, ink);
      for (const turn of shown.filter((other) => other.speaker === speaker.id)) {
        const outline = turn === selected || turn === preview ? ink : undefined;
        this.drawBar(turn, lane, colourOf(session.recording, speaker), 0.35 + 0.65 * (turn.confidence ?? 1), outline);
      }
    });
    this.kinds.forEach((kind, index) => {
      this.drawName(EVENT_NAMES[kind] ?? kind, speakers.length + index, faint);
      for (const event of session.recording.events)
        if (kindOf(event) === kind) this.drawBar(event, speakers.length + index, faint, 0.6);
    });
    Object.assign(context, { fillStyle: accent, globalAlpha: 1 }).fillRect(
      (this.player.time - this.first) * this.scale - 0.5,
      0,
      1.5,
      height,
    );
  }

  private drawRuler(height: number, colour: string): void {
    const { context, first, scale } = this;
    const tick = TICK_SECONDS.find((seconds) => seconds * scale > 70) ?? 86400;
    context.fillStyle = colour;
    for (let time = Math.ceil(first / tick) * tick; time < first + this.seconds; time += tick) {
      const x = Math.round((time - first) * scale);
      Object.assign(context, { globalAlpha: 0.14 }).fillRect(x, 0, 1, height);
      Object.assign(context, { globalAlpha: 1 }).fillText(clock(time, tick < 1 ? 1 : 0), x + 4, 12);
    }
  }

  private drawWave(width: number, colour: string, playedColour: string): void {
    const { context, peaks } = this;
    const { start, duration } = this.session.recording;
    const [played, scale] = [this.player.time, this.scale];
    const peakAt = (x: number) => Math.floor(((this.first + x / scale - start) / duration) * peaks.length);
    context.globalAlpha = 0.6;
    for (let x = 0; x < width; x += 3) {
      const [from, to] = [peakAt(x), Math.max(peakAt(x + 3), peakAt(x) + 1)];
      let peak = 0;
      for (let index = from; index < to; index += Math.ceil((to - from) / 32)) peak = Math.max(peak, peaks[index] ?? 0);
      const half = 0.5 + (peak / 255) * 16;
      context.fillStyle = this.first + x / scale < played ? playedColour : colour;
      context.fillRect(x, WAVE_PIXELS - 19 - half, 2, 2 * half);
    }
  }

  private drawName(name: string, lane: number, colour: string): void {
    Object.assign(this.context, { fillStyle: colour, globalAlpha: 1 }).fillText(
      name,
      4,
      WAVE_PIXELS + lane * LANE_PIXELS + NAME_PIXELS - 3,
    );
  }

  private drawBar({ start, end }: Span, lane: number, colour: string, alpha: number, outline?: string): void {
    if (end < this.first || start > this.first + this.seconds) return;
    const { context, scale } = this;
    context.beginPath();
    context.roundRect(
      (start - this.first) * scale,
      WAVE_PIXELS + lane * LANE_PIXELS + NAME_PIXELS,
      Math.max(1, (end - start) * scale - 1),
      LANE_PIXELS - NAME_PIXELS - 1,
      4,
    );
    Object.assign(context, { fillStyle: colour, globalAlpha: alpha }).fill();
    if (outline) Object.assign(context, { strokeStyle: outline, lineWidth: 2, globalAlpha: 1 }).stroke();
  }
}
