/** The editor's two reference sheets. */

import { useEffect, useState } from "preact/hooks";
import { Dialog } from "../ui/Dialog";
import type { Binding } from "./keys";
import type { Row } from "./recording";
import type { Session } from "./session";

export function Keys({ bindings, onClose }: { bindings: readonly Binding[]; onClose: () => void }) {
  return (
    <Dialog title="Keyboard" onClose={onClose}>
      {[...new Set(bindings.map(({ where }) => where))].map((place) => (
        <section key={place}>
          <h3>{place}</h3>
          <dl class="keys">
            {bindings
              .filter(({ where }) => where === place)
              .map(({ keys, shown, does }) => (
                <div key={keys[0]}>
                  <dt>
                    <kbd>{shown ?? keys[0]}</kbd>
                  </dt>
                  <dd>{does}</dd>
                </div>
              ))}
          </dl>
        </section>
      ))}
    </Dialog>
  );
}

export interface TurnTaking {
  readonly rows: readonly Row[];
  readonly note?: string;
}

/** A list for each speaker, since a table of this many columns would not fit a phone. */
export function Statistics({
  session,
  load,
  onClose,
}: {
  session: Session;
  load: () => Promise<TurnTaking>;
  onClose: () => void;
}) {
  const [{ rows, note }, setTable] = useState<TurnTaking>({ rows: [] });
  useEffect(() => void load().then(setTable, (error: Error) => setTable({ rows: [], note: error.message })), []);
  const [headings, ...figures] = rows;
  return (
    <Dialog title="Turn-taking" onClose={onClose}>
      {note && <p class="faint">{note}</p>}
      {session.state.speakers.map(({ id, name }) => {
        const row = figures.find(([speaker]) => speaker === id);
        return (
          row && (
            <section key={id}>
              <h3>{name}</h3>
              <dl class="figures">
                {row.slice(1).map((figure, index) => (
                  <div key={index}>
                    <dt>{headings![index + 1]}</dt>
                    <dd>{figure}</dd>
                  </div>
                ))}
              </dl>
            </section>
          )
        );
      })}
    </Dialog>
  );
}
