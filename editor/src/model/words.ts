/** Text that is corrected and keeps its times. */

import { hull, inMilliseconds, type Paragraph, type Span, type Word } from "./draft";

// Chinese and Japanese put no spaces between words, so each character stands for one.
const UNSPACED = "\\u3041-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\u{20000}-\\u{3134f}";
const TOKEN = new RegExp(`\\s*(?:[${UNSPACED}][^\\p{L}\\p{N}_\\s]*|[^\\s${UNSPACED}]+)(?:\\s+$)?|\\s+$`, "gu");
const NEEDS_NO_SPACE = new RegExp(`^[\\s${UNSPACED}]`, "u");
/** Below this a recogniser thinks a word more likely wrong than right. */
const DOUBTFUL_SCORE = 0.5;

export const isDoubtful = (word: Word) => word.score !== null && word.score < DOUBTFUL_SCORE;

/** Pieces that add up to the text. */
export const tokens = (text: string): string[] => text.match(TOKEN) ?? [];

function spread(texts: readonly string[], { start, end }: Span): Word[] {
  const letters = texts.reduce((sum, text) => sum + text.length, 0);
  const timeAt = (letter: number) => inMilliseconds(start + (Math.max(0, end - start) * letter) / letters);
  let done = 0;
  return texts.map((text) => ({
    text,
    start: timeAt(done),
    end: timeAt((done += text.length)),
    score: null,
    typed: true,
  }));
}

/** Untouched words keep their times, and new ones take the time of those that they replace. */
export function retime(paragraph: Paragraph, text: string): Paragraph {
  const [old, texts] = [paragraph.words, tokens(text)];
  const same = (word: Word | undefined, token: string | undefined) => word?.text.trim() === token?.trim();
  const most = Math.min(old.length, texts.length);
  let [head, tail] = [0, 0];
  while (head < most && same(old[head], texts[head])) head++;
  while (head + tail < most && same(old.at(-1 - tail), texts.at(-1 - tail))) tail++;

  const reworded = (word: Word, token: string): Word =>
    word.text === token ? word : { ...word, text: token, score: same(word, token) ? word.score : null };
  if (old.length === texts.length) return { ...paragraph, words: old.map((word, i) => reworded(word, texts[i]!)) };

  let fresh: Word[] = [];
  if (head + tail < texts.length) {
    const gap = { start: old[head - 1]?.end ?? paragraph.start, end: old[head]?.start ?? paragraph.end };
    const room = head + tail === old.length ? [{ start: Math.min(gap.start, gap.end), end: gap.end }] : [];
    // Words typed one after another share their room afresh, or the first would keep it all.
    while (head > 0 && old[head - 1]!.typed) head--;
    while (tail > 0 && old.at(-tail)!.typed) tail--;
    fresh = spread(texts.slice(head, texts.length - tail), hull([...room, ...old.slice(head, old.length - tail)]));
  }
  const before = old.slice(0, head).map((word, i) => reworded(word, texts[i]!));
  const after = old.slice(old.length - tail).map((word, i) => reworded(word, texts[texts.length - tail + i]!));
  return { ...paragraph, words: [...before, ...fresh, ...after] };
}

/** As the beginning of a paragraph, which has no space before it. */
export function opening(words: readonly Word[]): Word[] {
  return words.map((word, index) => (index ? word : { ...word, text: word.text.trimStart() }));
}

export function concatenate(first: readonly Word[], second: readonly Word[]): Word[] {
  const [before, after] = [first, second].map((words) => words.filter((word) => word.text.trim())) as [Word[], Word[]];
  const [last, next] = [before.at(-1), after[0]];
  if (!last || !next) return [...before, ...after];
  const text = NEEDS_NO_SPACE.test(next.text) ? next.text : ` ${next.text}`;
  return [...before.slice(0, -1), { ...last, text: last.text.trimEnd() }, { ...next, text }, ...after.slice(1)];
}

/** Where each word's letters lie in the text, without the spaces around them. */
export function letterRanges(words: readonly Word[]): [number, number][] {
  let offset = 0;
  return words.map(({ text }) => {
    const from = offset + text.length - text.trimStart().length;
    offset += text.length;
    return [from, from + text.trim().length];
  });
}

/** The word that a caret at `offset` is in or just after; -1 if there are none. */
export function wordAt(words: readonly Word[], offset: number): number {
  return words.length
    ? Math.max(
        0,
        letterRanges(words).findLastIndex(([from]) => from <= offset),
      )
    : -1;
}

/** A word stays lit through a pause this short, so that the mark does not flicker. */
const LINGER_SECONDS = 0.4;

export interface Spoken {
  readonly paragraph: Paragraph;
  /** -1 between words. */
  readonly word: number;
}

/** What is being said at a time. Of two people at once, it is the one who began last. */
export function spokenAt(paragraphs: readonly Paragraph[], time: number): Spoken | undefined {
  const open = paragraphs.filter(({ start, end }) => start <= time && time < end + LINGER_SECONDS).reverse();
  for (const slack of [0, LINGER_SECONDS]) {
    for (const paragraph of open) {
      const word = paragraph.words.findLastIndex(({ start }) => start <= time);
      if (word >= 0 && time < paragraph.words[word]!.end + slack) return { paragraph, word };
    }
  }
  return open[0] && { paragraph: open[0], word: -1 };
}
