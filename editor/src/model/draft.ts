/** What is being corrected. Nothing here is ever changed in place. `page/draft.py` is its twin. */

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Word extends Span {
  /** With the space before it, so that a paragraph's words add up to its text. */
  readonly text: string;
  /** The recogniser's confidence, until a person corrects the word. */
  readonly score: number | null;
  /** Its times are a share of the room that it was typed into. */
  readonly typed: boolean;
}

export interface Speaker {
  readonly id: string;
  readonly name: string;
  /** Its place in lists, and its colour. */
  readonly order: number;
}

export interface Turn extends Span {
  readonly id: string;
  readonly speaker: string;
  readonly confidence: number | null;
  readonly channel: number | null;
}

export interface Paragraph extends Span {
  readonly id: string;
  readonly speaker: string;
  readonly words: readonly Word[];
}

export interface Draft {
  readonly speakers: readonly Speaker[];
  readonly turns: readonly Turn[];
  readonly paragraphs: readonly Paragraph[];
}

/** The words of one paragraph from index `from` up to `to`. */
export interface Passage {
  readonly paragraph: string;
  readonly from: number;
  readonly to: number;
}

type Ranked = { readonly id: string } & ({ readonly start: number } | { readonly order: number });

/** The one order of every list, so that two tabs and the server agree on it. */
export function inOrder<T extends Ranked>(items: Iterable<T>): T[] {
  const rank = (item: Ranked) => ("start" in item ? item.start : item.order);
  return [...items].sort((a, b) => rank(a) - rank(b) || (a.id < b.id ? -1 : 1));
}

export function newId(): string {
  return [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join("");
}

export const inMilliseconds = (seconds: number) => Math.round(seconds * 1000) / 1000;
export const middle = (span: Span) => (span.start + span.end) / 2;
export const overlaps = (a: Span, b: Span) => a.start < b.end && b.start < a.end;
export const distance = (span: Span, time: number) => Math.max(span.start - time, time - span.end, 0);

export function hull(spans: readonly Span[]): Span {
  return {
    start: spans.reduce((first, span) => Math.min(first, span.start), Infinity),
    end: spans.reduce((last, span) => Math.max(last, span.end), -Infinity),
  };
}

export const textOf = (words: readonly Word[]) => words.map((word) => word.text).join("");
export const whole = (paragraph: Paragraph): Passage => ({
  paragraph: paragraph.id,
  from: 0,
  to: paragraph.words.length,
});
export const hasWords = (draft: Draft) => draft.paragraphs.some((paragraph) => paragraph.words.length);
