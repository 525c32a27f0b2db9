/** The corrected result as a file that every diarist command reads. */

import { element } from "./data";
import type { Edits } from "./edits";

function asField(text: string): string {
  const field = text.trim().replace(/[\s;]+/g, "_") || "_";
  return /^(<NA>|<na>|NA)$/.test(field) ? `_${field}` : field;
}

function asJson(edits: Edits): string {
  const speakers = [...new Set(edits.turns.map((turn) => turn.speaker))];
  const scores = Object.entries(edits.original.match_scores).filter(([name]) => speakers.includes(name));
  const result = { ...edits.original, speakers, match_scores: Object.fromEntries(scores), turns: edits.turns };
  return `${JSON.stringify(result, null, 1)}\n`;
}

function asRttm(edits: Edits): string {
  const fields = new Map<string, string>();
  for (const name of edits.speakers) {
    let field = asField(name);
    while ([...fields.values()].includes(field)) field += "_";
    fields.set(name, field);
  }
  const lines = edits.turns.map(({ start, end, speaker }) => {
    const times = `${start.toFixed(3)} ${(end - start).toFixed(3)}`;
    return `SPEAKER ${asField(edits.original.name)} 1 ${times} <NA> <NA> ${fields.get(speaker)} <NA> <NA>\n`;
  });
  return lines.join("");
}

export function save(edits: Edits, format: "json" | "rttm"): void {
  const text = format === "json" ? asJson(edits) : asRttm(edits);
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: `${edits.original.name}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
