/** What is lit in the text: the word being said, doubtful words, matches and the chosen paragraph. */

import type { Node } from "prosemirror-model";
import { Decoration, DecorationSet } from "prosemirror-view";
import type { Paragraph } from "../model/draft";
import { find, type Match, type Query } from "../model/find";
import { isDoubtful, letterRanges, type Spoken } from "../model/words";

export interface Marks {
  spoken?: Spoken;
  chosen?: string;
  query?: Query;
  match?: Match;
}

/** Only paragraphs near the screen are marked, so that the cost does not grow with the text. */
export function decorations(
  doc: Node,
  paragraphs: readonly Paragraph[],
  near: ReadonlySet<string>,
  marks: Marks,
): DecorationSet {
  const made: Decoration[] = [];
  doc.forEach((node, start, index) => {
    const paragraph = paragraphs[index]!;
    const isSpoken = paragraph.id === marks.spoken?.paragraph.id;
    if (!isSpoken && !near.has(paragraph.id)) return;
    const mark = (from: number, to: number, name: string) =>
      made.push(Decoration.inline(start + 1 + from, start + 1 + to, { class: name }));
    const kinds = [
      isSpoken && "playing",
      paragraph.id === marks.chosen && "chosen",
      !node.content.size && "blank",
    ].filter(Boolean);
    if (kinds.length) made.push(Decoration.node(start, start + node.nodeSize, { class: kinds.join(" ") }));
    letterRanges(paragraph.words).forEach(([from, to], word) => {
      if (isDoubtful(paragraph.words[word]!)) mark(from, to, "doubtful");
      if (isSpoken && word === marks.spoken!.word) mark(from, to, "spoken");
    });
    for (const { from, to } of marks.query ? find([paragraph], marks.query) : []) {
      mark(from, to, marks.match?.paragraph === paragraph.id && marks.match.from === from ? "match current" : "match");
    }
  });
  return DecorationSet.create(doc, made);
}
