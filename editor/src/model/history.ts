/** Undo and redo. */

import { appliedIfUntouched, type Change, difference, keyOf, reversed, type State, type Step } from "./changes";
import { type Draft, newId } from "./draft";

const MAX_STEPS = 200;

export const nextUndo = (state: State) => state.steps.findLast((step) => !step.undone);
export const nextRedo = (state: State) => state.steps.find((step) => step.undone);

function combined(first: readonly Change[], second: readonly Change[]): Change[] {
  const changes = new Map(first.map((change) => [keyOf(change), change]));
  for (const change of second)
    changes.set(keyOf(change), { ...change, before: (changes.get(keyOf(change)) ?? change).before });
  return [...changes.values()];
}

/** The state after an edit. It goes into the step `continuing`, if that is still the last. */
export function recorded(state: State, draft: Draft, label: string, continuing?: string): State {
  const edited = { speakers: draft.speakers, turns: draft.turns, paragraphs: draft.paragraphs, steps: state.steps };
  const changes = difference(state, edited);
  if (!changes.length) return state;
  const done = state.steps.filter((step) => !step.undone);
  const last = done.at(-1);
  const steps =
    last && last.id === continuing
      ? [...done.slice(0, -1), { ...last, changes: combined(last.changes, changes) }]
      : [...done, { id: newId(), order: (last?.order ?? 0) + 1, label, undone: false, changes }];
  return { ...edited, steps: steps.slice(-MAX_STEPS) };
}

/** A step that another tab's edits have overtaken is dropped. */
function toggled(state: State, step: Step | undefined): State {
  if (!step) return state;
  const result = appliedIfUntouched(state, step.undone ? step.changes : reversed(step.changes));
  if (!result) return { ...state, steps: state.steps.filter((other) => other !== step) };
  return { ...result, steps: state.steps.map((other) => (other === step ? { ...step, undone: !step.undone } : other)) };
}

export const undone = (state: State) => toggled(state, nextUndo(state));
export const redone = (state: State) => toggled(state, nextRedo(state));
