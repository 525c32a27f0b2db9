/** The waveform and playback. Times here are the recording's, which may not begin at zero. */

import WaveSurfer from "wavesurfer.js";
import { byId, embeddedBytes, type Result } from "./data";

const MAX_PIXELS_PER_SECOND = 400;
const MAX_WIDTH_PIXELS = 8_000_000;
const FIRST_VIEW_SECONDS = 120;

export class Player extends EventTarget {
  private readonly wave: WaveSurfer;

  constructor(private readonly result: Result) {
    super();
    const container = byId("waveform");
    const media = new Audio(URL.createObjectURL(new Blob([embeddedBytes("audio")], { type: "audio/webm" })));
    this.wave = WaveSurfer.create({
      container,
      media,
      peaks: [Float32Array.from(embeddedBytes("peaks"), (peak) => peak / 255)],
      duration: Math.max(result.duration, 0.001),
      minPxPerSec: container.clientWidth / FIRST_VIEW_SECONDS,
      height: 72,
      waveColor: "#8b95a3",
      progressColor: "#8b95a3",
      cursorColor: "#e15759",
      autoCenter: false,
    });
    for (const name of ["scroll", "redraw", "timeupdate", "play", "pause"] as const) {
      this.wave.on(name, () => this.dispatchEvent(new Event("move")));
    }
    this.wave.on("ready", () => this.dispatchEvent(new Event("ready")));
  }

  get time() {
    return this.result.start + this.wave.getCurrentTime();
  }

  get playing() {
    return this.wave.isPlaying();
  }

  get pixelsPerSecond() {
    return this.wave.getWrapper().clientWidth / Math.max(this.result.duration, 0.001);
  }

  timeAt(x: number): number {
    return this.result.start + (this.wave.getScroll() + x) / this.pixelsPerSecond;
  }

  /** Move the playhead, and the view if the playhead has left it. */
  seek(time: number): void {
    const inside = Math.min(Math.max(time - this.result.start, 0), this.result.duration);
    const [x, width] = [inside * this.pixelsPerSecond, this.wave.getWidth()];
    if (x < this.wave.getScroll() || x > this.wave.getScroll() + width) this.wave.setScroll(x - width / 3);
    this.wave.setTime(inside);
  }

  toggle(): void {
    void this.wave.playPause();
  }

  scrollBy(pixels: number): void {
    this.wave.setScroll(this.wave.getScroll() + pixels);
  }

  /** What lies at `x` stays there; by default that is the playhead, if it is in view. */
  zoom(factor: number, x?: number): void {
    const playhead = (this.time - this.timeAt(0)) * this.pixelsPerSecond;
    const anchor = x ?? Math.min(Math.max(playhead, 0), this.wave.getWidth());
    const time = this.timeAt(anchor) - this.result.start;
    const most = Math.min(MAX_PIXELS_PER_SECOND, MAX_WIDTH_PIXELS / this.result.duration);
    this.wave.zoom(Math.min(this.pixelsPerSecond * factor, most));
    this.wave.setScroll(time * this.pixelsPerSecond - anchor);
  }
}
