/** Cutting paragraphs where the speaker changes, and joining them where that no longer happens. */

import { hull, inMilliseconds, inOrder, newId, type Paragraph, type Word } from "./draft";
import { concatenate, opening } from "./words";

/** Paragraphs are not joined unasked beyond this, about a screenful on a phone. */
const MAX_JOINED_WORDS = 150;

export function joined(first: Paragraph, second: Paragraph): Paragraph {
  return { ...first, ...hull([first, second]), words: concatenate(first.words, second.words) };
}

/** Cut before each of the word indices. The first piece keeps the paragraph's id. */
export function cut(paragraph: Paragraph, indices: readonly number[]): Paragraph[] {
  const edges = [0, ...indices, paragraph.words.length];
  let start = paragraph.start;
  return edges.slice(1).map((to, piece) => {
    const words = opening(paragraph.words.slice(edges[piece], to));
    // Order comes from the start, so each piece must begin after the one before.
    if (piece) start = Math.max(words[0]!.start, inMilliseconds(start + 0.001));
    const end = Math.max(start, piece === indices.length ? paragraph.end : hull(words).end);
    return { ...paragraph, id: piece ? newId() : paragraph.id, start, end, words };
  });
}

/** Join neighbours of one speaker where either is among `moved`. */
export function joinAround(paragraphs: readonly Paragraph[], moved: Set<Paragraph>): Paragraph[] {
  const result: Paragraph[] = [];
  let previous: Paragraph | undefined;
  for (const paragraph of inOrder(paragraphs)) {
    const last = result.at(-1);
    const fits =
      last?.words.length && paragraph.words.length && last.words.length + paragraph.words.length <= MAX_JOINED_WORDS;
    if (fits && last.speaker === paragraph.speaker && (moved.has(paragraph) || moved.has(previous!))) {
      result[result.length - 1] = joined(last, paragraph);
    } else {
      result.push(paragraph);
    }
    previous = paragraph;
  }
  return result;
}

/** Give every word to the speaker that `speakerOf` names. */
export function regroup(
  paragraphs: readonly Paragraph[],
  speakerOf: (word: Word, index: number, paragraph: Paragraph) => string,
): Paragraph[] {
  const moved = new Set<Paragraph>();
  const pieces = paragraphs.flatMap((paragraph) => {
    const speakers = paragraph.words.map((word, index) => speakerOf(word, index, paragraph));
    if (speakers.every((speaker) => speaker === paragraph.speaker)) return paragraph;
    const changes = [...speakers.keys()].filter((index) => index && speakers[index] !== speakers[index - 1]);
    return cut(paragraph, changes).map((piece, index) => {
      const given = { ...piece, speaker: speakers[changes[index - 1] ?? 0]! };
      if (given.speaker !== paragraph.speaker) moved.add(given);
      return given;
    });
  });
  return joinAround(pieces, moved);
}
