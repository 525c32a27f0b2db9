/** The text on the page: speakers' names, the selected turn, statistics and the transcript. */

import { byId, clock, element, type PageData, type Span, type Turn } from "./data";
import type { Edits } from "./edits";
import { colourOf, eventKinds } from "./lanes";
import type { Player } from "./player";

function swatch(colour: string): HTMLElement {
  const dot = element("i", { className: "swatch" });
  dot.style.background = colour;
  return dot;
}

function fillTable(id: string, rows: readonly (readonly (string | number)[])[]): void {
  const made = rows.map((row, index) =>
    element("tr", {}, ...row.map((cell) => element(index ? "td" : "th", {}, String(cell)))),
  );
  byId(id).replaceChildren(...made);
}

export function showNames(data: PageData, edits: Edits): void {
  const speakers = edits.speakers.map((name, index) => {
    const input = element("input", { value: name, ariaLabel: `Name of speaker ${index + 1}` });
    input.title = "Type to rename. Another speaker's name merges the two.";
    input.onkeydown = ({ key }) => {
      if (key === "Escape") input.value = name;
      if (key === "Escape" || key === "Enter") input.blur();
    };
    input.onblur = () => {
      const typed = input.value.trim();
      input.value = name;
      if (typed && typed !== name) edits.rename(name, typed);
    };
    return element("label", {}, swatch(colourOf(data, edits, name)), input);
  });
  const events = eventKinds(data).map((kind) => element("label", {}, swatch(data.eventColour), kind));
  byId("names").replaceChildren(...speakers, ...events);
}

export function showSelection(edits: Edits): void {
  const turn = edits.selected;
  const choice = byId<HTMLSelectElement>("speaker");
  choice.replaceChildren(...edits.speakers.map((name) => element("option", { value: name }, name)));
  choice.value = turn?.speaker ?? "";
  const confidence = turn?.confidence == null ? "" : `, confidence ${turn.confidence.toFixed(2)}`;
  byId("selection").textContent = turn
    ? `${clock(turn.start, 2)} to ${clock(turn.end, 2)}${confidence}`
    : "Click a turn, or drag in a lane to add one";
  for (const id of ["speaker", "split", "remove"]) byId<HTMLButtonElement>(id).disabled = !turn;
  byId<HTMLButtonElement>("undo").disabled = !edits.canUndo;
  byId<HTMLButtonElement>("redo").disabled = !edits.canRedo;
  const kept = edits.stored ? "Edits are kept in this browser" : "This browser cannot keep edits: save them";
  byId("status").textContent = edits.edited ? kept : "";
}

export function showStatistics(data: PageData, edits: Edits): void {
  const talk = new Map(edits.speakers.map((name) => [name, { seconds: 0, until: 0 }]));
  let total = 0;
  for (const { start, end, speaker } of edits.turns) {
    const own = talk.get(speaker)!;
    const added = Math.max(0, end - Math.max(start, own.until));
    [own.seconds, own.until, total] = [own.seconds + added, Math.max(own.until, end), total + added];
  }
  const rows = [...talk].map(([name, { seconds }]) => [name, clock(seconds), `${Math.round((100 * seconds) / (total || 1))}%`]);
  fillTable("talk", [["speaker", "talk time", "share"], ...rows]);
  fillTable("turn-taking", data.turnTaking);
  byId("stale").hidden = !edits.edited;
}

/** For each span, whoever talks most during it. Both lists are in order of start. */
function speakersOf(spans: readonly Span[], turns: readonly Turn[]): (string | undefined)[] {
  let [next, open]: [number, Turn[]] = [0, []];
  return spans.map(({ start, end }) => {
    while (next < turns.length && turns[next]!.start < end) open.push(turns[next++]!);
    open = open.filter((turn) => turn.end > start);
    const shared = (turn: Turn) => Math.min(end, turn.end) - Math.max(start, turn.start);
    return open.reduce<Turn | undefined>((best, t) => (best && shared(best) >= shared(t) ? best : t), undefined)?.speaker;
  });
}

export function showTranscript(data: PageData, edits: Edits, player: Player): void {
  if (!data.transcript.length) return;
  byId("words").hidden = false;
  const list = byId("transcript");
  const names = data.transcript.map(() => element("b"));
  const lines = data.transcript.map(({ start, text }, index) =>
    element("p", { onclick: () => player.seek(start) }, element("time", {}, clock(start)), names[index]!, element("span", { dir: "auto" }, text)),
  );
  list.append(...lines);

  const shown: string[] = [];
  const relabel = () =>
    speakersOf(data.transcript, edits.turns).forEach((speaker = "", index) => {
      const colour = colourOf(data, edits, speaker);
      if (shown[index] !== colour + speaker) names[index]!.replaceChildren(swatch(colour), speaker);
      shown[index] = colour + speaker;
    });
  edits.addEventListener("change", relabel);
  relabel();

  let current: HTMLElement | undefined;
  player.addEventListener("move", () => {
    const time = player.time + 0.01;
    const line = lines[data.transcript.findLastIndex(({ start }) => start <= time)];
    if (line === current) return;
    current?.classList.remove("current");
    current = line;
    line?.classList.add("current");
    if (line) list.scrollTop = line.offsetTop - list.clientHeight / 3;
  });
}
