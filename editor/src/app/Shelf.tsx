import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Failure } from "../ui/http";
import { Logo } from "../ui/page";

const PAGES = { Library: "#/", People: "#/people" };

/** The frame of the application's pages, other than the editor. */
export function Shelf({
  page,
  fault,
  children,
}: {
  page: keyof typeof PAGES;
  fault?: Failure;
  children: ComponentChildren;
}) {
  useLayoutEffect(() => void (document.title = `${page} · diarist`), [page]);
  return (
    <div class="shelf">
      <header class="bar top">
        <Logo />
        <nav class="bar">
          {Object.entries(PAGES).map(([name, href]) => (
            <a key={name} class="button" href={href} aria-current={name === page ? "page" : undefined}>
              {name}
            </a>
          ))}
        </nav>
      </header>
      <main>
        {fault && (
          <p class="notice warning" role="alert">
            {fault.message} Trying again…
          </p>
        )}
        {children}
      </main>
    </div>
  );
}
