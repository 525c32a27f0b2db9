/** The turns being corrected: every edit, with undo, kept across reloads. */

import type { Result, Turn } from "./data";

export const MIN_TURN_SECONDS = 0.05;
const MAX_UNDO = 200;

interface Version {
  readonly speakers: readonly string[];
  readonly turns: readonly Turn[];
}

const inMilliseconds = (seconds: number) => Math.round(seconds * 1000) / 1000;

export class Edits extends EventTarget {
  selected: Turn | undefined;
  /** False if the browser would not store the latest edit. */
  stored = true;
  private version: Version;
  private readonly past: Version[] = [];
  private future: Version[] = [];

  constructor(
    readonly original: Result,
    private readonly storageKey: string,
  ) {
    super();
    this.version = original;
    try {
      const saved = localStorage.getItem(storageKey);
      if (saved) {
        this.version = JSON.parse(saved);
        this.past.push(original);
      }
    } catch {
      this.stored = false;
    }
  }

  get speakers() {
    return this.version.speakers;
  }

  get turns() {
    return this.version.turns;
  }

  get edited() {
    return this.version !== this.original;
  }

  get canUndo() {
    return this.past.length > 0;
  }

  get canRedo() {
    return this.future.length > 0;
  }

  select(turn: Turn | undefined): void {
    this.selected = turn;
    this.dispatchEvent(new Event("select"));
  }

  /** Renaming to a name that is in use merges the two speakers. */
  rename(from: string, to: string): void {
    const renamed = this.turns.map((turn) => (turn.speaker === from ? { ...turn, speaker: to } : turn));
    if (this.speakers.includes(to)) {
      this.commit(joinOverlapping(renamed, to), this.speakers.filter((name) => name !== from));
    } else {
      this.commit(renamed, this.speakers.map((name) => (name === from ? to : name)));
    }
  }

  addSpeaker(): void {
    const label = (index: number) => `SPEAKER_${String(index).padStart(2, "0")}`;
    let index = this.speakers.length;
    while (this.speakers.includes(label(index))) index++;
    this.commit(this.turns, [...this.speakers, label(index)], this.selected);
  }

  add(start: number, end: number, speaker: string): void {
    this.replace(undefined, { start, end, speaker, confidence: null, channel: null });
  }

  /** A turn that a person has corrected has no confidence left to report. */
  change(turn: Turn, changes: Partial<Turn>): void {
    this.replace(turn, { ...turn, ...changes, confidence: null });
  }

  split(turn: Turn, time: number): void {
    if (time - turn.start < MIN_TURN_SECONDS || turn.end - time < MIN_TURN_SECONDS) return;
    this.replace(turn, { ...turn, end: time }, { ...turn, start: time });
  }

  remove(turn: Turn): void {
    this.replace(turn);
  }

  undo(): void {
    this.travel(this.past, this.future);
  }

  redo(): void {
    this.travel(this.future, this.past);
  }

  private replace(old: Turn | undefined, ...replacements: Turn[]): void {
    const { start, duration } = this.original;
    const within = (time: number) => inMilliseconds(Math.min(Math.max(time, start), start + duration));
    const added = replacements.map((turn) => ({ ...turn, start: within(turn.start), end: within(turn.end) }));
    if (added.some((turn) => turn.end - turn.start < MIN_TURN_SECONDS / 5)) return;
    const turns = [...this.turns.filter((turn) => turn !== old), ...added];
    this.commit(turns.sort((a, b) => a.start - b.start || a.end - b.end), this.speakers, added.at(-1));
  }

  private commit(turns: readonly Turn[], speakers: readonly string[], selected?: Turn): void {
    this.past.push(this.version);
    if (this.past.length > MAX_UNDO) this.past.splice(1, 1);
    this.future = [];
    this.show({ speakers, turns }, selected);
  }

  private travel(from: Version[], to: Version[]): void {
    const version = from.pop();
    if (!version) return;
    to.push(this.version);
    this.show(version);
  }

  private show(version: Version, selected?: Turn): void {
    this.version = version;
    this.selected = selected;
    try {
      if (this.edited) localStorage.setItem(this.storageKey, JSON.stringify(version));
      else localStorage.removeItem(this.storageKey);
      this.stored = true;
    } catch {
      this.stored = false;
    }
    this.dispatchEvent(new Event("change"));
  }
}

function joinOverlapping(turns: readonly Turn[], speaker: string): Turn[] {
  const joined: Turn[] = [];
  let lastIndex = -1;
  for (const turn of turns) {
    const last = joined[lastIndex];
    if (turn.speaker === speaker && last && turn.start <= last.end) {
      joined[lastIndex] = { ...last, end: Math.max(last.end, turn.end) };
    } else {
      if (turn.speaker === speaker) lastIndex = joined.length;
      joined.push(turn);
    }
  }
  return joined;
}
