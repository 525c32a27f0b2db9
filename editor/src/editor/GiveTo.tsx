/** The row of speakers that a turn or some words can be given to. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../ui/Button";
import type { Actions } from "./actions";
import { colourOf } from "./recording";

export function GiveTo({ actions, current }: { actions: Actions; current?: string }) {
  const { state, recording } = actions.session;
  return (
    <div class="give" role="group" aria-label="Give to">
      <span class="faint">Give to</span>
      {state.speakers.map((speaker, index) => (
        <Button
          key={speaker.id}
          class="chip"
          aria-pressed={speaker.id === current}
          onClick={() => actions.give(speaker)}
        >
          <i class="badge" style={{ background: colourOf(recording, speaker) }} aria-hidden="true">
            {index < 9 && index + 1}
          </i>
          {speaker.name}
        </Button>
      ))}
      <Button class="chip" icon="plus" onClick={() => actions.give()}>
        Someone new
      </Button>
    </div>
  );
}

/** Floats over selected words, or over the name that was clicked. */
export function GivePopup({ actions }: { actions: Actions }) {
  const { session } = actions;
  const box = useRef<HTMLDivElement>(null);
  const { selection } = session;
  const passages = selection?.kind === "words" || selection?.kind === "paragraph" ? selection.passages : undefined;
  useLayoutEffect(() => {
    const popup = box.current;
    if (!popup || !actions.text) return;
    const [anchor, page] = [actions.text.anchor(), popup.offsetParent!.getBoundingClientRect()];
    popup.style.left = "0";
    popup.style.left = `${Math.max(8, Math.min(anchor.left - page.left - 12, page.width - popup.offsetWidth - 8))}px`;
    const above = anchor.top - popup.offsetHeight - 6;
    const fits = above >= popup.closest("main")!.getBoundingClientRect().top;
    popup.style.top = `${(fits ? above : anchor.bottom + 6) - page.top}px`;
    if (selection?.kind === "paragraph") popup.focus();
  }, [selection]);
  if (!passages) return null;

  const speakers = new Set(
    passages.map(({ paragraph }) => session.state.paragraphs.find(({ id }) => id === paragraph)?.speaker),
  );
  const dismiss = (event: Event) => {
    event.preventDefault();
    if (session.selection === selection) session.select(undefined);
  };
  return (
    <div
      ref={box}
      class="popup"
      tabIndex={-1}
      onKeyDown={(event) => event.key === "Escape" && dismiss(event)}
      onFocusOut={(event) => box.current?.contains(event.relatedTarget as Node) || dismiss(event)}
    >
      <GiveTo actions={actions} current={speakers.size === 1 ? [...speakers][0] : undefined} />
    </div>
  );
}
