/** One open recording: its state, what is selected in it, and its saving. */

import type { Change, State } from "../model/changes";
import type { Draft, Passage, Speaker, Turn } from "../model/draft";
import { nextUndo, recorded, redone, undone } from "../model/history";
import { Signal } from "../ui/signal";
import type { Recording } from "./recording";
import { type Holder, type Snapshot, type Store, Sync } from "./sync";

/** There is one selection, so a key always acts on what was chosen last. */
export type Selection =
  | { readonly kind: "turn"; readonly id: string }
  | { readonly kind: "caret" | "words" | "paragraph"; readonly passages: readonly Passage[] };

const POLL_MILLISECONDS = 1500;
/** Typing is sent in batches, and a pause of `TYPING_STEP_MILLISECONDS` begins a new undo step. */
const BATCH_MILLISECONDS = 250;
const TYPING_STEP_MILLISECONDS = 1500;

export class Session extends Signal implements Holder {
  state: State;
  selection: Selection | undefined;
  /** Edits that another tab's overtook, until the user has seen them. */
  lost: readonly Change[] = [];
  readonly sync: Sync;
  private typing: { step: string; paragraph: string; at: number } | undefined;
  private batch: number | undefined;

  constructor(
    readonly recording: Recording,
    store: Store,
    snapshot: Snapshot,
  ) {
    super();
    this.state = snapshot.state;
    this.sync = new Sync(this, store, snapshot, () => this.notify());
  }

  /** Keep in step with the store. Gives the function that stops, once all is saved. */
  open(): () => void {
    let closed = false;
    const warn = (event: Event) => {
      if (this.sync.saved) return;
      void this.sync.run();
      event.preventDefault();
    };
    const poll = async () => {
      if (!this.sync.saved || !(closed || document.hidden)) await this.sync.run();
      if (closed && this.sync.saved) removeEventListener("beforeunload", warn);
      else setTimeout(poll, POLL_MILLISECONDS);
    };
    addEventListener("beforeunload", warn);
    setTimeout(poll, POLL_MILLISECONDS);
    return () => {
      closed = true;
      void this.sync.run();
    };
  }

  /** Wait until the store has every edit, for whatever reads them from there. */
  async saved(): Promise<void> {
    await this.sync.run();
    if (this.sync.fault) throw this.sync.fault;
  }

  get turn(): Turn | undefined {
    const { selection } = this;
    return selection?.kind === "turn" ? this.state.turns.find(({ id }) => id === selection.id) : undefined;
  }

  get isTyping(): boolean {
    return !!this.typing && performance.now() - this.typing.at < TYPING_STEP_MILLISECONDS;
  }

  speaker(id: string): Speaker {
    return this.state.speakers.find((speaker) => speaker.id === id)!;
  }

  select(selection: Selection | undefined): void {
    this.selection = selection;
    this.notify();
  }

  edit(label: string, draft: Draft): void {
    this.show(recorded(this.state, draft, label));
  }

  type(paragraph: string, draft: Draft): void {
    const continuing = this.isTyping && this.typing!.paragraph === paragraph ? this.typing!.step : undefined;
    const state = recorded(this.state, draft, "typing", continuing);
    if (state !== this.state) this.typing = { step: nextUndo(state)!.id, paragraph, at: performance.now() };
    this.state = state;
    this.notify();
    this.batch ??= window.setTimeout(() => {
      this.batch = undefined;
      void this.sync.run();
    }, BATCH_MILLISECONDS);
  }

  undo(): void {
    this.show(undone(this.state));
  }

  redo(): void {
    this.show(redone(this.state));
  }

  receive(state: State, lost: readonly Change[]): void {
    this.state = state;
    this.lost = [...this.lost, ...lost];
    this.notify();
  }

  forgetLost(): void {
    this.lost = [];
    this.notify();
  }

  private show(state: State): void {
    [this.state, this.typing] = [state, undefined];
    this.notify();
    void this.sync.run();
  }
}
