/** Keeps a state and its store alike, without ever writing over what another tab has saved. */

import { appliedIfUntouched, type Change, difference, type Put, type State } from "../model/changes";
import { newId } from "../model/draft";

export interface Snapshot {
  readonly revision: number;
  readonly state: State;
}

export interface Save {
  /** Lets the store know a save that is sent again because its answer was lost. */
  readonly id: string;
  /** The revision that the edits were made on. */
  readonly revision: number;
  readonly puts: readonly Put[];
}

export interface Store {
  revision(): Promise<number>;
  load(): Promise<Snapshot>;
  /** False if the store has moved on from the save's revision. */
  save(save: Save): Promise<boolean>;
}

export interface Holder {
  readonly state: State;
  /** `lost` are edits made here that clashed with those in `state`. */
  receive(state: State, lost: readonly Change[]): void;
}

export class Sync {
  /** Why the store could not be reached or written last time. */
  fault: Error | undefined;
  private sending: { save: Save; state: State } | undefined;
  private queue = Promise.resolve();

  constructor(
    private readonly holder: Holder,
    private readonly store: Store,
    private stored: Snapshot,
    private readonly onSettled: () => void,
  ) {}

  get saved(): boolean {
    return !this.sending && this.holder.state === this.stored.state;
  }

  /** Send what is new here, or else fetch what is new there. Calls take turns, and never fail. */
  run(): Promise<void> {
    return (this.queue = this.queue.then(async () => {
      const before = [this.saved, this.fault];
      try {
        if (this.saved && (await this.store.revision()) !== this.stored.revision) await this.pull();
        while (!this.saved) await this.push();
        this.fault = undefined;
      } catch (error) {
        this.fault = error as Error;
        // What was refused outright is not sent again as it was, so that undoing it can help.
        if (Reflect.get(this.fault, "status") === 422) this.sending = undefined;
      }
      if (before[0] !== this.saved || before[1] !== this.fault) this.onSettled();
    }));
  }

  private async push(): Promise<void> {
    const { state } = this.holder;
    const puts = difference(this.stored.state, state).map(({ list, id, after }) => ({ list, id, after }));
    const sending = (this.sending ??= { state, save: { id: newId(), revision: this.stored.revision, puts } });
    if (await this.store.save(sending.save))
      this.stored = { revision: sending.save.revision + 1, state: sending.state };
    else await this.pull();
    this.sending = undefined;
  }

  private async pull(): Promise<void> {
    const theirs = await this.store.load();
    const ours = difference(this.stored.state, this.holder.state);
    const merged = ours.length ? appliedIfUntouched(theirs.state, ours) : theirs.state;
    this.stored = theirs;
    this.holder.receive(merged ?? theirs.state, merged ? [] : ours);
  }
}
