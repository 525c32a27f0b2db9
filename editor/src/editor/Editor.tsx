/** The editor, as the application and the review page both show it. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Speaker, textOf } from "../model/draft";
import { nextRedo, nextUndo } from "../model/history";
import { isUnnamed } from "../model/speakers";
import { length } from "../model/time";
import { isDoubtful } from "../model/words";
import { Button } from "../ui/Button";
import { Menu, type MenuItem } from "../ui/Menu";
import { useSignal } from "../ui/signal";
import { Actions } from "./actions";
import { Keys, Statistics, type TurnTaking } from "./dialogs";
import { Find } from "./Find";
import { GivePopup } from "./GiveTo";
import { bindings, press } from "./keys";
import type { Player } from "./player";
import type { Session } from "./session";
import { Speakers } from "./Speakers";
import { TextView } from "./textView";
import { Timeline } from "./Timeline";

interface Props {
  session: Session;
  player: Player;
  peaks: Uint8Array;
  /** The start of the top bar. */
  home: ComponentChildren;
  title: ComponentChildren;
  /** How the page says that edits are stored, and that they are not. */
  status: { saved: string; unsaved: string };
  exports: readonly MenuItem[];
  onSave: () => void;
  turnTaking: () => Promise<TurnTaking>;
  notices?: ComponentChildren;
  underSpeaker?: (speaker: Speaker) => ComponentChildren;
  underSpeakers?: ComponentChildren;
}

function Clash({ session }: { session: Session }) {
  const texts = session.lost.flatMap(({ after }) => (after && "words" in after ? textOf(after.words) : []));
  return (
    <div class="notice warning" role="alert">
      <div>
        <p>
          The same part was just changed in another window. That change is shown, and yours was not saved
          {texts.length ? ":" : "."}
        </p>
        {texts.map((text, index) => (
          <blockquote key={index}>{text}</blockquote>
        ))}
      </div>
      <Button icon="close" label="Dismiss" onClick={() => session.forgetLost()} />
    </div>
  );
}

export function Editor(props: Props) {
  const { session, player } = props;
  const { state, sync, recording } = session;
  const actions = useMemo(() => new Actions(session, player), []);
  const [finding, setFinding] = useState(0);
  const [dialog, setDialog] = useState<"keys" | "statistics">();
  const [scroller, mount] = [useRef<HTMLElement>(null), useRef<HTMLDivElement>(null)];
  const openFind = () => setFinding((count) => count + 1);
  const keys = useMemo(() => bindings(actions, openFind, props.onSave), []);
  useSignal(session);
  useLayoutEffect(() => {
    const text = (actions.text = new TextView(mount.current!, scroller.current!, session, player));
    const [onKey, close] = [(event: KeyboardEvent) => press(keys, event), session.open()];
    addEventListener("keydown", onKey);
    return () => {
      removeEventListener("keydown", onKey);
      player.audio.pause();
      text.destroy();
      close();
    };
  }, []);

  const doubts = useMemo(
    () => state.paragraphs.reduce((sum, { words }) => sum + words.filter(isDoubtful).length, 0),
    [state.paragraphs],
  );
  const [undo, redo, close] = [nextUndo(state), nextRedo(state), () => setDialog(undefined)];
  const saving = sync.saved ? (state.steps.length ? props.status.saved : "") : sync.fault ? "Not saved" : "Saving…";
  const names = new Intl.ListFormat("en").format(state.speakers.map(({ name }) => name));
  const people = state.speakers.some(isUnnamed)
    ? `${state.speakers.length} speaker${state.speakers.length > 1 ? "s" : ""}`
    : names;
  const more = [
    { label: "Turn-taking figures", run: () => setDialog("statistics") },
    { label: "Keyboard shortcuts", run: () => setDialog("keys") },
  ];

  return (
    <div class="editor">
      <header>
        <div class="bar top">
          {props.home}
          <span class="faint grow saving">{saving}</span>
          <Button
            icon="undo"
            label={`Undo${undo ? ` ${undo.label}` : ""}`}
            keys="Ctrl+Z"
            disabled={!undo}
            onClick={() => actions.undo()}
          />
          <Button
            icon="redo"
            label={`Redo${redo ? ` ${redo.label}` : ""}`}
            keys="Ctrl+Y"
            disabled={!redo}
            onClick={() => actions.redo()}
          />
          <Button icon="search" keys="Ctrl+F" onClick={openFind} short>
            Find
          </Button>
          <Menu icon="more" label="More" items={more} />
          <Menu class="primary" icon="export" items={[...props.exports, { label: "Print", run: () => print() }]} short>
            Export
          </Menu>
        </div>
        {finding > 0 && <Find actions={actions} opened={finding} onClose={() => setFinding(0)} />}
        {sync.fault && !sync.saved && (
          <p class="notice warning" role="alert">
            {sync.fault.message} {props.status.unsaved}
          </p>
        )}
        {session.lost.length > 0 && <Clash session={session} />}
      </header>
      <main ref={scroller}>
        <div class="columns">
          <Speakers actions={actions} under={props.underSpeaker}>
            {props.underSpeakers}
          </Speakers>
          <article class="sheet">
            <h1>{props.title}</h1>
            <div class="bar about">
              <span class="faint grow">{[length(recording.duration), people].filter(Boolean).join(" · ")}</span>
              {doubts > 0 && (
                <Button keys="Ctrl+D" title="Go to the next one (Ctrl+D)" onClick={() => actions.nextDoubtful()}>
                  <span class="doubtful">
                    {doubts} doubtful word{doubts > 1 && "s"}
                  </span>
                </Button>
              )}
            </div>
            {!state.turns.length && <p class="notice">No speech was found in this recording.</p>}
            {props.notices}
            <div ref={mount} />
            <GivePopup actions={actions} />
          </article>
        </div>
      </main>
      <Timeline actions={actions} peaks={props.peaks} />
      {dialog === "keys" && <Keys bindings={keys} onClose={close} />}
      {dialog === "statistics" && <Statistics session={session} load={props.turnTaking} onClose={close} />}
    </div>
  );
}
