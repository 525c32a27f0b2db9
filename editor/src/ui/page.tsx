/** What every page does with the document that it was sent in. */

import { type ComponentChildren, render } from "preact";
import { Toast } from "./Toast";

export function embedded<T>(): T {
  return JSON.parse(document.getElementById("data")!.textContent!);
}

export function show(page: ComponentChildren): void {
  render([page, <Toast />], document.getElementById("page")!);
}

export function download(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Logo() {
  return (
    <span class="logo">
      <svg viewBox="0 0 20 20" aria-hidden="true">
        <path d="M2 4.5h9" stroke="#4e79a7" />
        <path d="M8 10h10" stroke="#f28e2b" />
        <path d="M4 15.5h8" stroke="#59a14f" />
      </svg>
      <span>diarist</span>
    </span>
  );
}
