/** Edits of the text, which the turns follow. */

import {
  distance,
  type Draft,
  hull,
  inOrder,
  middle,
  newId,
  overlaps,
  type Paragraph,
  type Passage,
  type Span,
  textOf,
  type Turn,
} from "./draft";
import { cut, joined, regroup } from "./paragraphs";
import { BRIDGED_SECONDS, MIN_TURN_SECONDS, newTurn, place } from "./turns";
import { letterRanges, retime } from "./words";

function replacing(draft: Draft, old: readonly Paragraph[], fresh: readonly Paragraph[]): Draft {
  const gone = new Set(old.map(({ id }) => id));
  return { ...draft, paragraphs: inOrder([...draft.paragraphs.filter(({ id }) => !gone.has(id)), ...fresh]) };
}

/** The turns once what a passage's speaker says during it is `speaker`'s. */
function turnsFollowing(draft: Draft, passage: Passage, speaker: string): readonly Turn[] {
  const paragraph = draft.paragraphs.find(({ id }) => id === passage.paragraph)!;
  if (paragraph.speaker === speaker) return draft.turns;
  const given = paragraph.words.slice(passage.from, passage.to);
  const said = hull(given.length ? given : [paragraph]);
  const span = { start: said.start, end: Math.max(said.end, said.start + MIN_TURN_SECONDS) };
  const kept = draft.paragraphs
    .filter((other) => other.speaker === paragraph.speaker)
    .flatMap((other): readonly Span[] => {
      if (other === paragraph) return other.words.filter((_, index) => index < passage.from || index >= passage.to);
      return other.words.length ? other.words : [other];
    });
  // The end of a turn with no words left in it would be a sliver that nobody meant to keep.
  const stays = (rest: Span) =>
    rest.end - rest.start >= MIN_TURN_SECONDS && kept.some((word) => !distance(rest, middle(word)));

  const touched = draft.turns.filter((turn) => turn.speaker === paragraph.speaker && overlaps(turn, span));
  let turns = draft.turns.filter((turn) => !touched.includes(turn));
  const moved = touched.map((turn) => {
    const [before, after] = [
      { ...turn, id: newId(), end: span.start },
      { ...turn, id: newId(), start: span.end },
    ];
    const rests = [before, after].filter(stays);
    turns.push(...rests);
    return {
      ...turn,
      speaker,
      start: rests.includes(before) ? span.start : turn.start,
      end: rests.includes(after) ? span.end : turn.end,
    };
  });
  for (const turn of moved.length ? moved : [newTurn(span, speaker)]) turns = place(turns, turn, BRIDGED_SECONDS);
  return turns;
}

export function giveWords(draft: Draft, passages: readonly Passage[], speaker: string): Draft {
  const turns = passages.reduce((turns, passage) => turnsFollowing({ ...draft, turns }, passage, speaker), draft.turns);
  const chosen = new Map(passages.map((passage) => [passage.paragraph, passage]));
  const blanksGiven = draft.paragraphs.map((p) => (chosen.has(p.id) && !p.words.length ? { ...p, speaker } : p));
  const paragraphs = regroup(blanksGiven, (_, index, paragraph) => {
    const passage = chosen.get(paragraph.id);
    return passage && passage.from <= index && index < passage.to ? speaker : paragraph.speaker;
  });
  return { ...draft, turns, paragraphs };
}

/** Neighbouring paragraphs become one, unless that would put words in another's mouth. */
export function joinParagraphs(draft: Draft, paragraphs: readonly Paragraph[]): Draft {
  if (paragraphs.some(({ speaker }) => speaker !== paragraphs[0]!.speaker)) return draft;
  return replacing(draft, paragraphs, [paragraphs.reduce(joined)]);
}

/** Replace the text from one place up to another. Each paragraph keeps its speaker and what is left. */
export function replaceText(
  draft: Draft,
  paragraphs: readonly Paragraph[],
  from: number,
  to: number,
  text: string,
): Draft {
  const left = paragraphs.flatMap((paragraph, index) => {
    const old = textOf(paragraph.words);
    const rest = (index ? "" : old.slice(0, from) + text) + (index === paragraphs.length - 1 ? old.slice(to) : "");
    return index && !rest.trim() ? [] : retime(paragraph, index ? rest.trimStart() : rest);
  });
  return replacing(draft, paragraphs, left);
}

export function setText(draft: Draft, paragraph: Paragraph, text: string): Draft {
  return { ...draft, paragraphs: draft.paragraphs.map((other) => (other === paragraph ? retime(other, text) : other)) };
}

/** Break before the first word that begins at or after `offset`. Also gives the new paragraph. */
export function splitParagraph(draft: Draft, paragraph: Paragraph, offset: number): [Draft, Paragraph?] {
  const index = letterRanges(paragraph.words).findIndex(([from]) => from >= offset);
  if (index < 1) return [draft];
  const halves = cut(paragraph, [index]);
  return [replacing(draft, [paragraph], halves), halves[1]];
}
