/** What the library's service says and takes. `web/library/routes.py` is the other end. */

import type { Recording } from "../editor/recording";
import type { Save, Snapshot, Store } from "../editor/sync";
import type { Accepts } from "../ui/Drop";
import { type Failure, json, request } from "../ui/http";
import { embedded } from "../ui/page";
import { percent } from "../ui/Row";

export interface Setup extends Accepts {
  readonly signedIn: boolean;
  /** Why nothing can be transcribed, if that is so. */
  readonly noWords: string | null;
  readonly languages: Readonly<Record<string, string>>;
  readonly formats: readonly string[];
}

export const setup = embedded<Setup>();

export interface Entry {
  readonly id: string;
  readonly name: string;
  /** Seconds since 1970. */
  readonly added: number;
  readonly duration: number | null;
  readonly people: readonly string[];
  /** 0 until there is something to open. */
  readonly revision: number;
  readonly state: "waiting" | "working" | "done" | "failed" | "cancelled";
  readonly stage: string | null;
  readonly progress: number | null;
  readonly note: string | null;
}

export interface Hit {
  readonly id: string;
  readonly name: string;
  readonly speaker: string | null;
  readonly time: number;
  /** Before the match, the match, and after it. */
  readonly text: readonly [string, string, string] | null;
}

export interface Opened extends Snapshot {
  readonly recording: Omit<Recording, "name">;
}

export const pathOf = (id: string) => `library/recordings/${encodeURIComponent(id)}`;
export const linkTo = (id: string, time?: number) => `#/recordings/${id}${time === undefined ? "" : `?t=${time}`}`;
export const isBusy = ({ state }: Entry) => state === "waiting" || state === "working";

export function doing(entry: Entry): string | undefined {
  if (!isBusy(entry)) return undefined;
  return `${entry.stage ?? "Waiting for its turn"}${entry.progress ? `, ${percent(entry.progress)}` : ""}`;
}

export class ServerStore implements Store {
  constructor(private readonly path: string) {}

  async revision(): Promise<number> {
    return (await json<Entry>(this.path)).revision;
  }

  load(): Promise<Opened> {
    return json(`${this.path}/draft`);
  }

  save(save: Save): Promise<boolean> {
    return request(`${this.path}/draft`, "PATCH", save).then(
      () => true,
      (error: Failure) => error.status !== 409 && Promise.reject(error),
    );
  }
}
