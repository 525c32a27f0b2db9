import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./Button";

interface Props {
  title: string;
  onClose: () => void;
  /** Makes it a question. The dialog stays open, and says why, if `run` fails. */
  confirm?: { label: string; danger?: boolean; run: (answers: FormData) => Promise<unknown> };
  children: ComponentChildren;
}

export function Dialog({ title, onClose, confirm, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [fault, setFault] = useState("");
  useLayoutEffect(() => dialog.current!.showModal(), []);
  const close = () => dialog.current?.close();
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    confirm
      ?.run(new FormData(event.currentTarget as HTMLFormElement))
      .then(close, (error: Error) => setFault(error.message));
  };
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form onSubmit={submit}>
        <div class="bar">
          <h2 class="grow">{title}</h2>
          {!confirm && <Button icon="close" label="Close" onClick={close} />}
        </div>
        {children}
        {fault && (
          <p class="notice warning" role="alert">
            {fault}
          </p>
        )}
        {confirm && (
          <div class="bar answers">
            <Button class="outlined" onClick={close}>
              Cancel
            </Button>
            <Button type="submit" class={confirm.danger ? "primary danger" : "primary"}>
              {confirm.label}
            </Button>
          </div>
        )}
      </form>
    </dialog>
  );
}
