/** Find and replace. */

import { type Draft, type Paragraph, textOf } from "./draft";
import { retime } from "./words";

/** Letters of one paragraph. */
export interface Match {
  readonly paragraph: string;
  readonly from: number;
  readonly to: number;
}

export interface Query {
  readonly text: string;
  readonly matchCase: boolean;
  readonly wholeWords: boolean;
}

export function find(paragraphs: readonly Paragraph[], { text, matchCase, wholeWords }: Query): Match[] {
  if (!text.trim()) return [];
  const literal = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/['’]/g, "['’]");
  const letter = "[\\p{L}\\p{M}\\p{N}]";
  const pattern = new RegExp(wholeWords ? `(?<!${letter})${literal}(?!${letter})` : literal, matchCase ? "gu" : "giu");
  return paragraphs.flatMap(({ id, words }) =>
    [...textOf(words).matchAll(pattern)].map((found) => ({
      paragraph: id,
      from: found.index,
      to: found.index + found[0].length,
    })),
  );
}

export function byParagraph(matches: readonly Match[]): Map<string, Match[]> {
  const groups = new Map<string, Match[]>();
  for (const match of matches) groups.get(match.paragraph)?.push(match) ?? groups.set(match.paragraph, [match]);
  return groups;
}

/** One match at a time and the last first, so that the words between them keep their times. */
export function replace(draft: Draft, matches: readonly Match[], replacement: string): Draft {
  const groups = byParagraph(matches);
  const replaceOne = (paragraph: Paragraph, { from, to }: Match) => {
    const text = textOf(paragraph.words);
    return retime(paragraph, text.slice(0, from) + replacement + text.slice(to));
  };
  return { ...draft, paragraphs: draft.paragraphs.map((p) => groups.get(p.id)?.reduceRight(replaceOne, p) ?? p) };
}
