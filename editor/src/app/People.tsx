/** The remembered voices. */

import { useState } from "preact/hooks";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { json, request, usePolled } from "../ui/http";
import { counted, Row } from "../ui/Row";
import { Shelf } from "./Shelf";

export interface Person {
  readonly name: string;
  readonly clips: number;
}

export const usePeople = () =>
  usePolled(
    () => json<Person[]>("library/people"),
    () => 10_000,
  );

export function People() {
  const { value: people, fault, refresh } = usePeople();
  const [leaving, setLeaving] = useState<string>();
  const forget = () => request(`library/people?${new URLSearchParams({ name: leaving! })}`, "DELETE").then(refresh);
  return (
    <Shelf page="People" fault={fault}>
      <h1>People</h1>
      <p class="faint">
        New recordings arrive with these people's names. To add someone, name them in a recording and choose “Remember
        this voice”.
      </p>
      <ul class="rows">
        {people?.map(({ name, clips }) => (
          <Row key={name} name={name} details={`${counted(clips, "sample")} of their voice`}>
            <Button class="outlined" label={`Forget ${name}`} onClick={() => setLeaving(name)}>
              Forget
            </Button>
          </Row>
        ))}
      </ul>
      {people?.length === 0 && <p class="faint empty">Nobody is remembered yet.</p>}
      {leaving && (
        <Dialog
          title={`Forget ${leaving}?`}
          onClose={() => setLeaving(undefined)}
          confirm={{ label: "Forget", danger: true, run: forget }}
        >
          <p>The samples of their voice are deleted. Recordings in which they are already named keep the name.</p>
        </Dialog>
      )}
    </Shelf>
  );
}
