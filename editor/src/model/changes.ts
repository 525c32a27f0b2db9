/** The difference between two states, item by item: what is undone, saved and merged. */

import { type Draft, inOrder, type Paragraph, type Speaker, type Turn } from "./draft";

/** One edit that can be undone. */
export interface Step {
  readonly id: string;
  readonly order: number;
  readonly label: string;
  readonly undone: boolean;
  readonly changes: readonly Change[];
}

/** The history is stored like everything else, which is how it survives a reload. */
export interface State extends Draft {
  readonly steps: readonly Step[];
}

export type Item = Speaker | Turn | Paragraph | Step;
export type ListName = keyof State;
const LISTS: readonly ListName[] = ["speakers", "turns", "paragraphs", "steps"];

/** `after` is null for an item that is deleted. */
export interface Put {
  readonly list: ListName;
  readonly id: string;
  readonly after: Item | null;
}

export interface Change extends Put {
  readonly before: Item | null;
}

export const keyOf = ({ list, id }: Put) => `${list} ${id}`;
const byId = (items: readonly Item[]) => new Map(items.map((item) => [item.id, item]));

export function equal(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  const entries = Object.entries(a);
  return entries.length === Object.keys(b).length && entries.every(([key, value]) => equal(value, Reflect.get(b, key)));
}

export function difference(from: State, to: State): Change[] {
  return LISTS.filter((list) => from[list] !== to[list]).flatMap((list) => {
    const [old, fresh] = [byId(from[list]), byId(to[list])];
    return [...new Set([...old.keys(), ...fresh.keys()])]
      .filter((id) => !equal(old.get(id), fresh.get(id)))
      .map((id) => ({ list, id, before: old.get(id) ?? null, after: fresh.get(id) ?? null }));
  });
}

export function applied(state: State, puts: readonly Put[]): State {
  const lists = LISTS.map((list) => {
    const own = puts.filter((put) => put.list === list);
    if (!own.length) return [list, state[list]];
    const items = byId(state[list]);
    for (const { id, after } of own) after ? items.set(id, after) : items.delete(id);
    return [list, inOrder(items.values())];
  });
  return Object.fromEntries(lists);
}

export const reversed = (changes: readonly Change[]) =>
  changes.map((c) => ({ ...c, before: c.after, after: c.before }));

/** The changes applied, unless somebody else has changed the same things meanwhile. */
export function appliedIfUntouched(state: State, changes: readonly Change[]): State | undefined {
  const items = Object.fromEntries(LISTS.map((list) => [list, byId(state[list])]));
  const untouched = ({ list, id, before, after }: Change) => {
    const now = items[list]!.get(id) ?? null;
    return list === "steps" || equal(now, before) || equal(now, after);
  };
  if (!changes.every(untouched)) return undefined;
  const result = applied(state, changes);
  const ids = new Set(result.speakers.map(({ id }) => id));
  const namesDiffer = new Set(result.speakers.map(({ name }) => name)).size === ids.size;
  return namesDiffer && [...result.turns, ...result.paragraphs].every(({ speaker }) => ids.has(speaker))
    ? result
    : undefined;
}
