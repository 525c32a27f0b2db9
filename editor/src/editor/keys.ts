/** The keyboard. One table both binds the keys and explains them. */

import { type Actions, SKIP_SECONDS } from "./actions";

/** Plain letters act only in the lanes, so that typing which goes astray edits nothing. */
export type Where = "Anywhere, even while typing" | "When not typing" | "In the lanes";

export interface Binding {
  readonly where: Where;
  /** The first is the one shown. "Ctrl" is also Command. */
  readonly keys: readonly string[];
  readonly shown?: string;
  readonly does: string;
  readonly run: (key: string) => void;
}

export function bindings(actions: Actions, openFind: () => void, save: () => void): Binding[] {
  const { player, session } = actions;
  const digits = [..."123456789"];
  const give = (key: string) => {
    const speaker = session.state.speakers[Number(key.at(-1)) - 1];
    if (speaker) actions.give(speaker);
  };
  const group = (where: Where, rows: [string[], string, Binding["run"], string?][]) =>
    rows.map(([keys, does, run, shown]) => ({ where, keys, does, run, shown }));
  return [
    ...group("Anywhere, even while typing", [
      [["Escape"], "Play or pause", () => player.toggle(), "Esc"],
      [["Ctrl+J", "F1"], `Back ${SKIP_SECONDS} seconds`, () => actions.skip(-SKIP_SECONDS)],
      [["Ctrl+K", "F2"], `Forward ${SKIP_SECONDS} seconds`, () => actions.skip(SKIP_SECONDS)],
      [
        digits.map((digit) => `Ctrl+${digit}`),
        "Give the selection, or this paragraph, to that speaker",
        give,
        "Ctrl+1 to 9",
      ],
      [["Ctrl+D"], "Next doubtful word", () => actions.nextDoubtful()],
      [["Ctrl+F", "Ctrl+H"], "Find and replace", openFind],
      [["Ctrl+Z"], "Undo", () => actions.undo()],
      [["Ctrl+Y", "Ctrl+Shift+Z"], "Redo", () => actions.redo()],
      [["Ctrl+S"], "Save", save],
    ]),
    ...group("When not typing", [
      [[" "], "Play or pause", () => player.toggle(), "Space"],
      [["ArrowLeft", "ArrowRight"], "Move a second", (key) => actions.skip(key === "ArrowLeft" ? -1 : 1), "← →"],
      [digits, "Give the selection to that speaker", give, "1 to 9"],
    ]),
    ...group("In the lanes", [
      [["ArrowUp", "ArrowDown"], "Previous or next turn", (key) => actions.stepTurn(key === "ArrowUp" ? -1 : 1), "↑ ↓"],
      [["C"], "Next least confident turn", () => actions.leastConfident()],
      [
        ["[", "]"],
        "Start or end the turn at the playhead",
        (key) => actions.moveEdge(key === "[" ? "start" : "end"),
        "[ ]",
      ],
      [["S"], "Split the turn at the playhead", () => actions.splitTurn()],
      [["A"], "Add a turn", () => actions.addTurn()],
      [["Delete", "Backspace"], "Delete the turn", () => actions.removeTurn()],
      [["+", "=", "-"], "Zoom", (key) => actions.lanes?.zoom(key === "-" ? 0.5 : 2), "+ −"],
    ]),
  ];
}

function nameOf(event: KeyboardEvent): string {
  // Ctrl with Alt is AltGr, which types letters. On a layout without Latin letters, or with digits
  // behind Shift, a shortcut goes by the key's place.
  const held = (event.ctrlKey && !event.altKey) || event.metaKey;
  const byPlace = held && !/^[a-z]$/i.test(event.key) && event.code.match(/^(?:Key|Digit)(.)$/)?.[1];
  const key = byPlace || (event.key.length === 1 ? event.key.toUpperCase() : event.key);
  return held ? `Ctrl+${event.shiftKey ? "Shift+" : ""}${key}` : event.altKey && key.length > 1 ? `Alt+${key}` : key;
}

export function press(all: readonly Binding[], event: KeyboardEvent): void {
  const [target, key] = [event.target as HTMLElement, nameOf(event)];
  const inText = target.isContentEditable;
  // ProseMirror prevents the default of keys that it has no use for, Escape among them.
  if ((event.defaultPrevented && !inText) || event.isComposing || target.closest("dialog, [role=menu]")) return;
  const inField = target.matches("input:not([type=range], [type=checkbox]), textarea");
  if (inField && /^Ctrl\+(Shift\+)?[ZY]$/.test(key) && !target.matches("[data-settled=true]")) return;
  const ownsKey = inText || inField || target.matches(key === " " ? "button, a, input" : "input");
  const applies = {
    "Anywhere, even while typing": true,
    "When not typing": !ownsKey,
    "In the lanes": !!target.closest(".timeline"),
  };
  const binding = all.find(({ where, keys }) => applies[where] && keys.includes(key));
  if (!binding) return;
  event.preventDefault();
  binding.run(key);
}
