/** A line at the foot of the screen that says what has just happened. */

import { Signal, useSignal } from "./signal";

const SHOWN_MILLISECONDS = 7000;

interface Offer {
  readonly label: string;
  readonly run: () => void;
}

const changed = new Signal();
let shown: { text: string; offer?: Offer } | undefined;
let timer = 0;

function hide(): void {
  shown = undefined;
  changed.notify();
}

export function tell(text: string, offer?: Offer): void {
  shown = { text, offer };
  clearTimeout(timer);
  timer = window.setTimeout(hide, SHOWN_MILLISECONDS);
  changed.notify();
}

/** Do something, and say why if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    tell((error as Error).message);
  }
}

export function Toast() {
  useSignal(changed);
  const offer = shown?.offer;
  return (
    <div class="toast" role="status">
      {shown && <span>{shown.text}</span>}
      {offer && <button onClick={() => (hide(), offer.run())}>{offer.label}</button>}
    </div>
  );
}
