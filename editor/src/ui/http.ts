/** Talking to the service, with every failure put in plain words. */

import { useEffect, useState } from "preact/hooks";
import { Signal } from "./signal";

/** Given when the service asks for its token. */
export const refused = new Signal();

export class Failure extends Error {
  /** `status` is 0 when no answer came. */
  constructor(
    readonly status: number,
    body = "",
  ) {
    super(describe(status, body));
    if (status === 401) refused.notify();
  }
}

/** The service's messages are also the command's: without their advice about options, and as a sentence. */
export function plain(message: string): string {
  const text = message.replace(/; [^;]*(--\w|openapi)[^;]*$/, "").replace(/\.$/, "");
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

function describe(status: number, body: string): string {
  if (!status) return "diarist cannot be reached. Check that it is still running.";
  if (status === 401) return "You are not signed in.";
  try {
    return plain(JSON.parse(body).detail);
  } catch {
    const cause = status === 413 ? "refused a file this large" : `answered with error ${status}`;
    return `${status < 400 ? "Something answered in place of diarist" : `The server ${cause}`}.`;
  }
}

export async function request(
  path: string,
  method = "GET",
  body?: unknown,
  headers: HeadersInit = {},
): Promise<Response> {
  const sent =
    body === undefined ? { headers } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(path, { method, ...sent }).catch(() => Promise.reject(new Failure(0)));
  // A proxy's own page, such as its sign-in, may come with a 200.
  const isPage = response.headers.get("Content-Type")?.startsWith("text/html");
  if (!response.ok || isPage) throw new Failure(response.status, await response.text().catch(() => ""));
  return response;
}

export async function json<T>(path: string, method?: string, body?: unknown): Promise<T> {
  return (await request(path, method, body)).json().catch(() => Promise.reject(new Failure(0)));
}

export interface Polled<T> {
  readonly value?: T;
  readonly fault?: Failure;
  readonly refresh: () => void;
}

/** Ask again and again, through any failure. `pause` gives the milliseconds to wait, or Infinity. */
export function usePolled<T>(ask: () => Promise<T>, pause: (value: T) => number, inputs: unknown[] = []): Polled<T> {
  const [answer, setAnswer] = useState<{ value?: T; fault?: Failure }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let [current, timer] = [true, 0];
    const poll = async () => {
      const { value, fault } = await ask().then(
        (value) => ({ value, fault: undefined }),
        (fault: Failure) => ({ value: undefined, fault }),
      );
      if (!current) return;
      setAnswer((old) => ({ value: value ?? old.value, fault }));
      const milliseconds = fault ? 2000 : pause(value);
      if (milliseconds < Infinity) timer = window.setTimeout(poll, milliseconds);
    };
    void poll();
    return () => ((current = false), clearTimeout(timer));
  }, [round, ...inputs]);
  return { ...answer, refresh: () => setRound((count) => count + 1) };
}
