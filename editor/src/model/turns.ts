/** Edits of turns, which the words follow. */

import {
  distance,
  type Draft,
  hull,
  inMilliseconds,
  inOrder,
  middle,
  newId,
  overlaps,
  type Span,
  type Turn,
} from "./draft";
import { regroup } from "./paragraphs";

export const MIN_TURN_SECONDS = 0.05;
/** As the diarizer's `min_pause`: a shorter silence does not end a turn. */
export const BRIDGED_SECONDS = 0.6;

export function newTurn({ start, end }: Span, speaker: string): Turn {
  return {
    id: newId(),
    start: inMilliseconds(start),
    end: inMilliseconds(end),
    speaker,
    confidence: null,
    channel: null,
  };
}

/** Put a turn in, as one with its speaker's turns that come nearer to it than `gap`. */
export function place(turns: readonly Turn[], turn: Turn, gap: number): Turn[] {
  const reach = { start: turn.start - gap, end: turn.end + gap };
  const joins = (other: Turn) => other.speaker === turn.speaker && overlaps(other, reach);
  const others = turns.filter(({ id }) => id !== turn.id);
  const parts = [turn, ...others.filter(joins)];
  const channel = parts.every((part) => part.channel === turn.channel) ? turn.channel : null;
  // A turn that a person has corrected has no confidence left to report.
  return inOrder([...others.filter((other) => !joins(other)), { ...turn, ...hull(parts), channel, confidence: null }]);
}

/** Within `span`, each turn with no words gets an empty paragraph to type into, and only those. */
function withBlanks(draft: Draft, span: Span): Draft {
  const kept = draft.paragraphs.filter((paragraph) => paragraph.words.length || !overlaps(paragraph, span));
  const near = draft.turns.filter((turn) => overlaps(turn, span));
  const blanks = near
    .filter((turn) => !kept.some((paragraph) => paragraph.speaker === turn.speaker && overlaps(paragraph, turn)))
    .map(({ start, end, speaker }) => ({ id: newId(), start, end, speaker, words: [] }));
  return { ...draft, paragraphs: inOrder([...kept, ...blanks]) };
}

/** A word in `span` whose speaker has no turn there goes to somebody who has. */
function withWordsFollowing(draft: Draft, turns: readonly Turn[], span: Span): Draft {
  const near = turns.filter((turn) => overlaps(turn, span));
  const paragraphs = regroup(draft.paragraphs, (word, _, { speaker }) => {
    const talking = distance(span, middle(word)) ? [] : near.filter((turn) => !distance(turn, middle(word)));
    return talking.some((turn) => turn.speaker === speaker) ? speaker : (talking[0]?.speaker ?? speaker);
  });
  return withBlanks({ ...draft, turns, paragraphs }, span);
}

export function addTurn(draft: Draft, turn: Turn): Draft {
  if (turn.end - turn.start < MIN_TURN_SECONDS) return draft;
  return withWordsFollowing(draft, place(draft.turns, turn, 0), turn);
}

export function resizeTurn(draft: Draft, turn: Turn, { start, end }: Span): Draft {
  const resized = { ...turn, start: inMilliseconds(start), end: inMilliseconds(end) };
  if (resized.end - resized.start < MIN_TURN_SECONDS / 2) return draft;
  return withWordsFollowing(draft, place(draft.turns, resized, 0), hull([turn, resized]));
}

/** Its words are never deleted with it. */
export function removeTurn(draft: Draft, turn: Turn): Draft {
  return withWordsFollowing(
    draft,
    draft.turns.filter(({ id }) => id !== turn.id),
    turn,
  );
}

/** The later half keeps the id, and so stays selected. */
export function splitTurn(draft: Draft, turn: Turn, time: number): Draft {
  if (time - turn.start < MIN_TURN_SECONDS || turn.end - time < MIN_TURN_SECONDS) return draft;
  const halves = [
    { ...turn, id: newId(), end: inMilliseconds(time) },
    { ...turn, start: inMilliseconds(time) },
  ];
  return withBlanks({ ...draft, turns: inOrder([...draft.turns.filter(({ id }) => id !== turn.id), ...halves]) }, turn);
}

export function giveTurn(draft: Draft, turn: Turn, speaker: string): Draft {
  if (speaker === turn.speaker) return draft;
  // Words often stray a little outside their turn; they belong to their speaker's nearest one.
  const rivals = draft.turns.filter((other) => other.speaker === turn.speaker && other.id !== turn.id);
  const belongs = (time: number) =>
    distance(turn, time) <= BRIDGED_SECONDS && rivals.every((other) => distance(other, time) >= distance(turn, time));
  const paragraphs = regroup(draft.paragraphs, (word, _, paragraph) =>
    paragraph.speaker === turn.speaker && belongs(middle(word)) ? speaker : paragraph.speaker,
  );
  return withBlanks({ ...draft, paragraphs, turns: place(draft.turns, { ...turn, speaker }, BRIDGED_SECONDS) }, turn);
}

export function talkSeconds(turns: readonly Turn[]): Map<string, number> {
  const [seconds, until] = [new Map<string, number>(), new Map<string, number>()];
  for (const { start, end, speaker } of turns) {
    const counted = until.get(speaker) ?? 0;
    seconds.set(speaker, (seconds.get(speaker) ?? 0) + Math.max(0, end - Math.max(start, counted)));
    until.set(speaker, Math.max(counted, end));
  }
  return seconds;
}
