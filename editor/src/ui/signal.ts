/** Something that others can watch. */

import { useLayoutEffect, useReducer } from "preact/hooks";

export class Signal {
  private readonly listeners = new Set<() => void>();

  /** Gives the function that stops watching. */
  watch(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  notify(): void {
    for (const listener of this.listeners) listener();
  }
}

/** Draw the component again whenever the signal is given. */
export function useSignal(signal: Signal): void {
  const [, redraw] = useReducer((count: number, _: void) => count + 1, 0);
  useLayoutEffect(() => signal.watch(() => redraw()), [signal]);
}
