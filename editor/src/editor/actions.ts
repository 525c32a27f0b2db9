/** Everything that a button or a key can do. */

import type { Draft, Speaker, Turn } from "../model/draft";
import { addSpeaker, newSpeaker } from "../model/speakers";
import { giveWords } from "../model/text";
import { addTurn, giveTurn, newTurn, removeTurn, resizeTurn, splitTurn } from "../model/turns";
import { isDoubtful, letterRanges } from "../model/words";
import { tell } from "../ui/Toast";
import type { Lanes } from "./lanes";
import type { Player } from "./player";
import type { Session } from "./session";
import type { TextView } from "./textView";

export const SKIP_SECONDS = 3;
const NEW_TURN_SECONDS = 1;

export class Actions {
  text: TextView | undefined;
  lanes: Lanes | undefined;
  /** Whose turn the next added one is: the speaker added or selected last. */
  private lastSpeaker: string | undefined;
  private readonly visited = new Set<string>();

  constructor(
    readonly session: Session,
    readonly player: Player,
  ) {}

  skip(seconds: number): void {
    this.player.seek(this.player.time + seconds);
  }

  undo(): void {
    this.text?.travel(() => this.session.undo());
  }

  redo(): void {
    this.text?.travel(() => this.session.redo());
  }

  /** Give what is selected to a speaker, or to a new one. */
  give(speaker: Speaker = newSpeaker(this.session.state)): void {
    const { session } = this;
    const { selection, turn, state } = session;
    if (!selection || (selection.kind === "turn" && !turn)) return;
    const draft = state.speakers.includes(speaker) ? state : addSpeaker(state, speaker);
    if (selection.kind === "turn") return session.edit("changing the speaker", giveTurn(draft, turn!, speaker.id));
    const passages = selection.passages.filter(({ paragraph }) => state.paragraphs.some(({ id }) => id === paragraph));
    session.edit("changing the speaker", giveWords(draft, passages, speaker.id));
    if (selection.kind === "paragraph") session.select(undefined);
  }

  addSpeaker(): Speaker {
    const speaker = newSpeaker(this.session.state);
    this.lastSpeaker = speaker.id;
    this.session.select(undefined);
    this.session.edit("adding a speaker", addSpeaker(this.session.state, speaker));
    return speaker;
  }

  addTurn(): void {
    const { session, player } = this;
    const wanted = session.turn?.speaker ?? this.lastSpeaker;
    const speaker =
      session.state.speakers.find(({ id }) => id === wanted) ?? session.state.speakers[0] ?? this.addSpeaker();
    const end = Math.min(player.time + NEW_TURN_SECONDS, session.recording.start + session.recording.duration);
    const turn = newTurn({ start: player.time, end }, speaker.id);
    session.edit("adding a turn", addTurn(session.state, turn));
    session.select({ kind: "turn", id: turn.id });
  }

  splitTurn(): void {
    this.editTurn("splitting a turn", (draft, turn) => splitTurn(draft, turn, this.player.time));
  }

  removeTurn(): void {
    this.editTurn("deleting a turn", removeTurn);
  }

  moveEdge(edge: "start" | "end"): void {
    this.editTurn("moving a turn's edge", (draft, turn) =>
      resizeTurn(draft, turn, { ...turn, [edge]: this.player.time }),
    );
  }

  stepTurn(by: 1 | -1): void {
    const [{ turn, state }, { time }] = [this.session, this.player];
    if (turn) this.goTo(state.turns[state.turns.indexOf(turn) + by]);
    else
      this.goTo(by > 0 ? state.turns.find(({ end }) => end > time) : state.turns.findLast(({ start }) => start < time));
  }

  leastConfident(): void {
    const rated = this.session.state.turns.filter(({ confidence }) => confidence !== null);
    if (rated.every(({ id }) => this.visited.has(id))) this.visited.clear();
    const [turn] = rated.filter(({ id }) => !this.visited.has(id)).sort((a, b) => a.confidence! - b.confidence!);
    if (!turn) return tell("These turns have no confidence scores.");
    this.visited.add(turn.id);
    this.goTo(turn);
  }

  /** Select the next doubtful word after the playhead, ready to be typed over. */
  nextDoubtful(): void {
    const all = this.session.state.paragraphs.flatMap((paragraph) =>
      paragraph.words.flatMap((word, index) => (isDoubtful(word) ? { paragraph, word, index } : [])),
    );
    const next = all.find(({ word }) => word.start > this.player.time) ?? all[0];
    if (!next) return tell("No doubtful words are left.");
    const [from, to] = letterRanges(next.paragraph.words)[next.index]!;
    this.player.seek(next.word.start);
    this.text?.focus();
    this.text?.select({ paragraph: next.paragraph.id, from, to });
  }

  private editTurn(label: string, edit: (draft: Draft, turn: Turn) => Draft): void {
    const { turn, state } = this.session;
    if (turn) this.session.edit(label, edit(state, turn));
  }

  private goTo(turn: Turn | undefined): void {
    if (!turn) return;
    this.player.seek(turn.start);
    this.session.select({ kind: "turn", id: turn.id });
  }
}
