/** What the page was made with. */

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Turn extends Span {
  readonly speaker: string;
  readonly confidence: number | null;
  readonly channel: number | null;
}

export interface Result {
  readonly name: string;
  readonly start: number;
  readonly duration: number;
  readonly speakers: readonly string[];
  readonly match_scores: Readonly<Record<string, number>>;
  readonly turns: readonly Turn[];
  readonly events: readonly (Span & { readonly kind: string })[];
}

export interface PageData {
  /** Tells this page's saved edits from those of other pages. */
  readonly key: string;
  readonly result: Result;
  readonly transcript: readonly (Span & { readonly text: string })[];
  readonly turnTaking: readonly (readonly (string | number)[])[];
  readonly colours: readonly string[];
  readonly eventColour: string;
}

export function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Children that are strings become text, never markup. */
export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function embeddedBytes(id: string): Uint8Array<ArrayBuffer> {
  const text = atob(byId(id).textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export function clock(seconds: number, decimals = 0): string {
  const rounded = Number(seconds.toFixed(decimals));
  const minutes = Math.floor(rounded / 60);
  const rest = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}
