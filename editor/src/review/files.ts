/** The files that the review page can write with no server. `diarist convert` makes the rest from the JSON. */

import type { Recording } from "../editor/recording";
import { type Draft, textOf } from "../model/draft";
import { clock } from "../model/time";

/** The result that the page was made from, without its turns and words. */
export interface Header {
  readonly match_scores: Readonly<Record<string, number>>;
}

const namesOf = ({ speakers }: Draft) => new Map(speakers.map(({ id, name }) => [id, name]));
const spoken = ({ paragraphs }: Draft) => paragraphs.filter(({ words }) => textOf(words).trim());

export function withoutOldNames(header: Header, { speakers }: Draft): Header {
  const scores = Object.entries(header.match_scores).filter(([old]) => speakers.some(({ name }) => name === old));
  return { ...header, match_scores: Object.fromEntries(scores) };
}

export function asJson(draft: Draft, header: Header): string {
  const names = namesOf(draft);
  const turns = draft.turns.map(({ id: _, ...turn }) => ({ ...turn, speaker: names.get(turn.speaker)! }));
  const speakers = [...new Set(turns.map(({ speaker }) => speaker))];
  const segments = spoken(draft).map(({ start, end, words, speaker: id }) => {
    const speaker = names.get(id);
    const records = words.map(({ text, start, end, score }) => ({
      word: text.trim(),
      start,
      end,
      score: score ?? undefined,
      speaker,
    }));
    return { start, end, text: textOf(words).trim(), speaker, words: records };
  });
  const result = {
    ...withoutOldNames(header, draft),
    speakers,
    turns,
    ...(segments.length && { segments }),
  };
  return `${JSON.stringify(result, null, 1)}\n`;
}

export function asText(draft: Draft): string {
  const names = namesOf(draft);
  return spoken(draft)
    .map(({ start, speaker, words }) => `[${clock(start)}] ${names.get(speaker)}: ${textOf(words).trim()}\n`)
    .join("\n");
}

function asField(text: string): string {
  const field = text.trim().replace(/[\s;]+/g, "_") || "_";
  return /^(<NA>|<na>|NA)$/.test(field) ? `_${field}` : field;
}

export function asRttm(draft: Draft, recording: Recording): string {
  const fields = new Map<string, string>();
  for (const { id, name } of draft.speakers) {
    let field = asField(name);
    while ([...fields.values()].includes(field)) field += "_";
    fields.set(id, field);
  }
  const lines = draft.turns.map(({ start, end, speaker }) => {
    const times = `${start.toFixed(3)} ${(end - start).toFixed(3)}`;
    return `SPEAKER ${asField(recording.name)} 1 ${times} <NA> <NA> ${fields.get(speaker)} <NA> <NA>\n`;
  });
  return lines.join("");
}

/** This page again, holding other data. */
export function asPage(data: unknown): string {
  const copy = document.documentElement.cloneNode(true) as HTMLElement;
  copy.querySelector("#page")!.replaceChildren();
  copy.querySelector("#data")!.textContent = JSON.stringify(data).replaceAll("<", "\\u003c");
  return `<!doctype html>\n${copy.outerHTML}`;
}
