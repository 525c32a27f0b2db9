/** The find and replace bar. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { find, type Match, replace } from "../model/find";
import { wordAt } from "../model/words";
import { Button } from "../ui/Button";
import { tell } from "../ui/Toast";
import type { Actions } from "./actions";

/** `opened` changes each time that the bar is asked for. */
export function Find({ actions, opened, onClose }: { actions: Actions; opened: number; onClose: () => void }) {
  const { session, player, text } = actions;
  const [query, setQuery] = useState({ text: "", matchCase: false, wholeWords: false });
  const [replacement, setReplacement] = useState("");
  const [wanted, setWanted] = useState(0);
  const field = useRef<HTMLInputElement>(null);
  const { paragraphs } = session.state;
  const matches = useMemo(() => find(paragraphs, query), [paragraphs, query]);
  const index = ((wanted % matches.length) + matches.length) % matches.length;
  const match: Match | undefined = matches[index];

  useLayoutEffect(() => (field.current!.focus(), field.current!.select()), [opened]);
  useLayoutEffect(() => text?.showMatches(query, match), [query, match]);
  useLayoutEffect(() => () => text?.showMatches(undefined, undefined), []);
  useLayoutEffect(() => {
    if (!match) return;
    const { words } = paragraphs.find(({ id }) => id === match.paragraph)!;
    if (!player.playing) player.seek(words[wordAt(words, match.from)]!.start);
    text?.revealMatch(match);
  }, [query, wanted]);

  const search = (changes: Partial<typeof query>) => (setQuery({ ...query, ...changes }), setWanted(0));
  const replaceOne = () => {
    session.edit("replacing", replace(session.state, [match!], replacement));
    // Go past what was put in, which may itself match. A whole lap more makes the view follow.
    const left = find(session.state.paragraphs, query).length;
    setWanted(index + 1 + left - matches.length + (wanted === index ? left : 0));
  };
  const replaceAll = () => {
    session.edit("replacing", replace(session.state, matches, replacement));
    tell(`${matches.length} replaced.`, { label: "Undo", run: () => actions.undo() });
  };
  const close = () => {
    onClose();
    text?.focus();
    if (match) text?.select(match);
  };
  const onEnter = (action: (back: boolean) => void) => (event: KeyboardEvent) =>
    event.key === "Enter" && match && action(event.shiftKey);

  return (
    <div
      class="bar find"
      role="search"
      onKeyDown={(event) => event.key === "Escape" && (event.preventDefault(), close())}
    >
      <input
        ref={field}
        aria-label="Find"
        placeholder="Find"
        value={query.text}
        onInput={(event) => search({ text: event.currentTarget.value })}
        onKeyDown={onEnter((back) => setWanted(wanted + (back ? -1 : 1)))}
      />
      <span class="faint count" role="status">
        {match ? `${index + 1} of ${matches.length}` : query.text && "No matches"}
      </span>
      <Button icon="up" label="Previous match" disabled={!match} onClick={() => setWanted(wanted - 1)} />
      <Button icon="down" label="Next match" disabled={!match} onClick={() => setWanted(wanted + 1)} />
      <input
        aria-label="Replace with"
        placeholder="Replace with"
        value={replacement}
        onInput={(event) => setReplacement(event.currentTarget.value)}
        onKeyDown={onEnter(replaceOne)}
      />
      <Button class="outlined" disabled={!match} onClick={replaceOne}>
        Replace
      </Button>
      <Button class="outlined" disabled={!match} onClick={replaceAll}>
        Replace all
      </Button>
      <label>
        <input type="checkbox" checked={query.matchCase} onChange={() => search({ matchCase: !query.matchCase })} />{" "}
        Match case
      </label>
      <label>
        <input type="checkbox" checked={query.wholeWords} onChange={() => search({ wholeWords: !query.wholeWords })} />{" "}
        Whole words
      </label>
      <span class="grow" />
      <Button icon="close" label="Close find" onClick={close} />
    </div>
  );
}
