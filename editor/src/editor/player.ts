/** Playback. Times here are the file's, which the audio may not begin at. */

import { Signal } from "../ui/signal";
import { tell } from "../ui/Toast";
import type { Recording } from "./recording";

/** `timeupdate` comes only four times a second, which is slower than speech. */
const TICK_MILLISECONDS = 40;

export class Player extends Signal {
  /** Given when the user moves the playhead, as against its moving by itself. */
  readonly jumped = new Signal();
  readonly audio = new Audio();
  private timer = 0;

  constructor(
    private readonly recording: Recording,
    url: string,
  ) {
    super();
    this.audio.src = url;
    this.audio.preload = "auto";
    for (const name of ["play", "pause", "timeupdate", "ratechange"])
      this.audio.addEventListener(name, () => this.tick());
  }

  get time(): number {
    return this.recording.start + this.audio.currentTime;
  }

  get playing(): boolean {
    return !this.audio.paused;
  }

  seek(time: number): void {
    // A browser may round the time down, and so land on the word before.
    this.audio.currentTime = Math.min(Math.max(time - this.recording.start + 0.001, 0), this.recording.duration);
    this.notify();
    this.jumped.notify();
  }

  play(): void {
    if (this.audio.error) {
      const { time } = this;
      this.audio.load();
      this.seek(time);
    }
    this.audio.play().catch((error: Error) => {
      if (error.name === "NotSupportedError") tell("The audio could not be loaded, or this browser cannot play it.");
    });
  }

  playFrom(time: number): void {
    this.seek(time);
    this.play();
  }

  toggle(): void {
    if (this.playing && !this.audio.error) this.audio.pause();
    else this.play();
  }

  private tick(): void {
    clearTimeout(this.timer);
    if (this.playing) this.timer = window.setTimeout(() => this.tick(), TICK_MILLISECONDS);
    this.notify();
  }
}
