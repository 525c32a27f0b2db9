import { Fragment } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, type ButtonProps } from "./Button";
import { attempt } from "./Toast";

export interface MenuItem {
  readonly label: string;
  readonly run: () => unknown;
  readonly hint?: string;
  readonly checked?: boolean;
  /** Begins a group. */
  readonly heading?: string;
}

/** A button that opens a list of actions. Focus goes back to where it came from. */
export function Menu({ items, up, ...button }: ButtonProps & { items: readonly MenuItem[]; up?: boolean }) {
  const [open, setOpen] = useState(false);
  const list = useRef<HTMLDivElement>(null);
  const origin = useRef<HTMLElement | null>(null);
  useLayoutEffect(() => {
    if (!list.current) return;
    list.current.showPopover(); // above everything, or a scrolling panel would cut it off
    const [{ style, offsetWidth, offsetHeight }, anchor] = [
      list.current,
      list.current.parentElement!.getBoundingClientRect(),
    ];
    const top = up ? anchor.top - offsetHeight - 4 : anchor.bottom + 4;
    style.left = `${Math.max(8, anchor.right - offsetWidth)}px`;
    style.top = `${Math.max(8, Math.min(top, innerHeight - offsetHeight - 8))}px`;
    origin.current = document.activeElement as HTMLElement;
    list.current.querySelector("button")?.focus();
  }, [open]);

  const close = () => {
    setOpen(false);
    (document.activeElement as HTMLElement).blur();
    origin.current?.focus({ preventScroll: true });
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const buttons = [...list.current!.querySelectorAll("button")];
    const at = buttons.indexOf(event.target as HTMLButtonElement);
    const next = { ArrowDown: (at + 1) % buttons.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next !== undefined) buttons.at(next)?.focus();
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  };

  return (
    <div class="menu">
      <Button
        {...button}
        disabled={!items.length}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => (open ? close() : setOpen(true))}
      />
      {open && (
        <div
          ref={list}
          role="menu"
          popover="manual"
          tabIndex={-1}
          onKeyDown={onKeyDown}
          onFocusOut={({ relatedTarget }) => list.current?.contains(relatedTarget as Node) || setOpen(false)}
        >
          {items.map(({ label, run, hint, checked, heading }, index) => (
            <Fragment key={index}>
              {heading && (
                <div class="heading" role="presentation">
                  {heading}
                </div>
              )}
              <Button
                role={checked === undefined ? "menuitem" : "menuitemradio"}
                aria-checked={checked}
                tabIndex={-1}
                onClick={() => (close(), attempt(run))}
              >
                <span class="grow">{label}</span>
                {hint && <span class="faint">{hint}</span>}
              </Button>
            </Fragment>
          ))}
        </div>
      )}
    </div>
  );
}
