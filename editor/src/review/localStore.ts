/** The review page's store: the browser keeps only what differs from the page. */

import type { Save, Snapshot, Store } from "../editor/sync";
import { applied, keyOf, type Put, type State } from "../model/changes";

interface Stored {
  readonly revision: number;
  readonly puts: readonly Put[];
}

export class LocalStore implements Store {
  constructor(
    private readonly key: string,
    private readonly original: State,
  ) {}

  async revision(): Promise<number> {
    return this.read().revision;
  }

  async load(): Promise<Snapshot> {
    const { revision, puts } = this.read();
    return { revision, state: applied(this.original, puts) };
  }

  async save(save: Save): Promise<boolean> {
    const { revision, puts } = this.read();
    if (revision !== save.revision) return false;
    const latest = new Map([...puts, ...save.puts].map((put) => [keyOf(put), put]));
    const needed = [...latest.values()].filter(
      ({ list, id, after }) => after || this.original[list].some((item) => item.id === id),
    );
    try {
      localStorage.setItem(this.key, JSON.stringify({ revision: revision + 1, puts: needed }));
    } catch {
      throw new Error("This browser cannot keep your edits.");
    }
    return true;
  }

  private read(): Stored {
    const nothing = { revision: 0, puts: [] };
    try {
      return JSON.parse(localStorage.getItem(this.key)!) ?? nothing;
    } catch {
      return nothing; // storage is turned off, which the first save will say
    }
  }
}
