/** Signing in with the service's token, and the page for an address that leads nowhere. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./Button";
import { type Failure, refused, request } from "./http";
import { Logo } from "./page";

/** `root` leads from this page's address to the service's front page. */
export function SignIn({ root, onDone }: { root: string; onDone: () => void }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [fault, setFault] = useState("");
  useLayoutEffect(() => dialog.current!.showModal(), []);
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    const token = String(new FormData(event.currentTarget as HTMLFormElement).get("token")).trim();
    request(`${root}session`, "POST", undefined, { "Diarist-Token": encodeURIComponent(token) }).then(
      onDone,
      (error: Failure) => setFault(error.status === 401 ? "That token is not right." : error.message),
    );
  };
  return (
    <dialog ref={dialog} class="gate" aria-label="Sign in" onClose={() => dialog.current?.showModal()}>
      <form onSubmit={submit}>
        <Logo />
        <h2>Sign in</h2>
        <label>
          Token
          <input name="token" type="password" autocomplete="current-password" required />
        </label>
        <p class="faint">Whoever started this service can give you its token.</p>
        <p class="problem" role="alert">
          {fault}
        </p>
        <Button type="submit" class="primary">
          Sign in
        </Button>
      </form>
    </dialog>
  );
}

/** Asks for the token whenever the service does, over the page, so that nothing in it is lost. */
export function Gate({ signedIn, children }: { signedIn: boolean; children: ComponentChildren }) {
  const [entered, setEntered] = useState(signedIn);
  const [asking, setAsking] = useState(!signedIn);
  useLayoutEffect(() => refused.watch(() => setAsking(true)), []);
  return (
    <>
      {entered && children}
      {asking && <SignIn root="" onDone={() => (setEntered(true), setAsking(false))} />}
    </>
  );
}

export function DeadEnd({
  title,
  message,
  back,
  href,
}: {
  title: string;
  message: string;
  back: string;
  href: string;
}) {
  return (
    <main class="dead-end">
      <Logo />
      <h1>{title}</h1>
      <p>{message}</p>
      <a class="button primary" href={href}>
        {back}
      </a>
    </main>
  );
}
