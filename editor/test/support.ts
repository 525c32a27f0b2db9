import type { State } from "../src/model/changes";
import { type Draft, textOf } from "../src/model/draft";
import { tokens } from "../src/model/words";

/** Lines of [speaker, start, text], each a turn and a paragraph. A word lasts a second. */
export function talk(...lines: [string, number, string][]): State {
  const paragraphs = lines.map(([speaker, start, text], index) => {
    const words = tokens(text).map((text, i) => ({
      text,
      start: start + i,
      end: start + i + 1,
      score: 0.4,
      typed: false,
    }));
    return { id: `p${index}`, speaker, start, end: start + (words.length || 4), words };
  });
  return {
    speakers: ["A", "B", "C"].map((name, order) => ({ id: name, name, order })),
    turns: paragraphs.map(({ speaker, start, end }, i) => ({
      id: `t${i}`,
      speaker,
      start,
      end,
      confidence: 0.5,
      channel: null,
    })),
    paragraphs,
    steps: [],
  };
}

export const lines = (draft: Draft) => draft.paragraphs.map(({ speaker, words }) => `${speaker}: ${textOf(words)}`);
export const turns = (draft: Draft) => draft.turns.map(({ speaker, start, end }) => `${speaker} ${start}-${end}`);
