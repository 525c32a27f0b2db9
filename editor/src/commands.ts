/** Everything that a button or a key can do. */

import { byId, type Turn } from "./data";
import type { Edits } from "./edits";
import type { Player } from "./player";
import { save } from "./save";

const NEW_TURN_SECONDS = 1;

export function bindCommands(edits: Edits, player: Player): void {
  const visited = new Set<Turn>();
  const withSelected = (action: (turn: Turn) => void) => () => edits.selected && action(edits.selected);
  const goTo = (turn: Turn | undefined) => {
    if (!turn) return;
    player.seek(turn.start);
    edits.select(turn);
  };
  const step = (by: number) => {
    const { turns, selected } = edits;
    if (selected) goTo(turns[turns.indexOf(selected) + by]);
    else goTo(by > 0 ? turns.find((t) => t.end > player.time) : turns.findLast((t) => t.start < player.time));
  };
  const leastConfident = () => {
    const rated = edits.turns.filter((turn) => turn.confidence !== null);
    if (rated.every((turn) => visited.has(turn))) visited.clear();
    const turn = rated.filter((t) => !visited.has(t)).sort((a, b) => a.confidence! - b.confidence!)[0];
    if (turn) visited.add(turn);
    goTo(turn);
  };
  const add = () => {
    if (!edits.speakers.length) edits.addSpeaker();
    edits.add(player.time, player.time + NEW_TURN_SECONDS, edits.selected?.speaker ?? edits.speakers[0]!);
  };
  const reassign = (speaker: string | undefined) =>
    withSelected((turn) => speaker !== undefined && edits.change(turn, { speaker }))();

  // Each command's button id, then its keys; "^" stands for Ctrl or Command.
  const commands: [string | null, string[], () => unknown][] = [
    ["play", [" "], () => player.toggle()],
    ["zoom-in", ["+", "="], () => player.zoom(2)],
    ["zoom-out", ["-"], () => player.zoom(0.5)],
    ["doubt", ["c"], leastConfident],
    ["split", ["s"], withSelected((turn) => edits.split(turn, player.time))],
    ["add", ["a"], add],
    ["add-speaker", ["n"], () => edits.addSpeaker()],
    ["remove", ["delete", "backspace"], withSelected((turn) => edits.remove(turn))],
    ["undo", ["^z"], () => edits.undo()],
    ["redo", ["^y"], () => edits.redo()],
    ["save-json", ["^s"], () => save(edits, "json")],
    ["save-rttm", [], () => save(edits, "rttm")],
    [null, ["arrowleft"], () => player.seek(player.time - 1)],
    [null, ["arrowright"], () => player.seek(player.time + 1)],
    [null, ["arrowup", "k"], () => step(-1)],
    [null, ["arrowdown", "j"], () => step(1)],
    [null, ["["], withSelected((turn) => edits.change(turn, { start: player.time }))],
    [null, ["]"], withSelected((turn) => edits.change(turn, { end: player.time }))],
    [null, ["r"], withSelected((turn) => byId("names").querySelectorAll("input")[edits.speakers.indexOf(turn.speaker)]?.select())],
  ];
  for (let digit = 1; digit <= 9; digit++) commands.push([null, [`${digit}`], () => reassign(edits.speakers[digit - 1])]);

  for (const [id, , action] of commands) {
    if (!id) continue;
    byId(id).onclick = (event) => {
      if (event.detail) byId(id).blur(); // after a click, Space should play and not click again
      action();
    };
  }
  const choice = byId<HTMLSelectElement>("speaker");
  choice.onchange = () => reassign(choice.value);
  document.onkeydown = (event) => {
    const target = event.target as HTMLElement;
    if (target.matches("input, select") || (event.key === " " && target.matches("button, summary"))) return;
    const held = (event.ctrlKey && !event.altKey) || event.metaKey;
    const key = (held ? "^" : "") + event.key.toLowerCase();
    const command = commands.find(([, keys]) => keys.includes(key === "^z" && event.shiftKey ? "^y" : key));
    if (!command) return;
    event.preventDefault();
    command[2]();
  };
}
