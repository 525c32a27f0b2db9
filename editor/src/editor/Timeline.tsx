/** The foot of the editor: the player's controls, and the lanes with theirs. */

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { clock } from "../model/time";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { useSignal } from "../ui/signal";
import { type Actions, SKIP_SECONDS } from "./actions";
import { GiveTo } from "./GiveTo";
import { Lanes } from "./lanes";

const ROOMY = "(min-width: 700px) and (min-height: 600px)";
const SPEEDS = [0.5, 0.75, 1, 1.25, 1.5, 2];

function Transport({ actions }: { actions: Actions }) {
  const { player, session } = actions;
  const { start, duration } = session.recording;
  useSignal(player);
  const speeds = SPEEDS.map((speed) => ({
    label: `${speed}×`,
    checked: speed === player.audio.playbackRate,
    run: () => (player.audio.playbackRate = player.audio.defaultPlaybackRate = speed),
  }));
  return (
    <>
      <Button
        icon="back"
        label={`Back ${SKIP_SECONDS} seconds`}
        keys="Ctrl+J"
        onClick={() => actions.skip(-SKIP_SECONDS)}
      />
      <Button
        class="play"
        icon={player.playing ? "pause" : "play"}
        label={player.playing ? "Pause" : "Play"}
        keys="Esc"
        onClick={() => player.toggle()}
      />
      <Button
        class="wide-only"
        icon="forward"
        label={`Forward ${SKIP_SECONDS} seconds`}
        keys="Ctrl+K"
        onClick={() => actions.skip(SKIP_SECONDS)}
      />
      <span class="clock">
        {clock(player.time)}
        <span class="faint wide-only"> / {clock(start + duration)}</span>
      </span>
      <input
        type="range"
        aria-label="Position"
        aria-valuetext={clock(player.time)}
        min={Math.floor(start)}
        max={Math.floor(start + duration)}
        value={Math.floor(player.time)}
        onInput={(event) => player.seek(event.currentTarget.valueAsNumber)}
      />
      <Menu label={`Speed: ${player.audio.playbackRate}×`} items={speeds} up>
        {player.audio.playbackRate}×
      </Menu>
    </>
  );
}

function LanesPanel({ actions, peaks }: { actions: Actions; peaks: Uint8Array }) {
  const { session, player } = actions;
  const { turn, state } = session;
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const lanes = (actions.lanes = new Lanes(canvas.current!, session, player, peaks));
    return () => lanes.destroy();
  }, []);
  const rated = useMemo(() => state.turns.some(({ confidence }) => confidence !== null), [state.turns]);
  const described = turn && `${session.speaker(turn.speaker).name}, ${clock(turn.start, 1)} to ${clock(turn.end, 1)}`;
  return (
    // After a click on any of these buttons, the lanes' keys work.
    <div class="timeline" onClick={(event) => event.detail && canvas.current!.focus({ preventScroll: true })}>
      <div class="lanes">
        <canvas
          ref={canvas}
          tabIndex={0}
          role="application"
          aria-label="Lanes. The up and down arrows choose a turn."
        />
      </div>
      <div class="bar">
        <span role="status" class="unseen">
          {described}
        </span>
        {turn ? (
          <>
            <GiveTo actions={actions} current={turn.speaker} />
            <Button keys="S" onClick={() => actions.splitTurn()}>
              Split
            </Button>
            <Button keys="Delete" onClick={() => actions.removeTurn()}>
              Delete
            </Button>
          </>
        ) : (
          <span class="faint wide-only">Drag a turn to another lane, drag its edge, or drag in a gap to add one.</span>
        )}
        <span class="grow" />
        <Button keys="A" onClick={() => actions.addTurn()}>
          Add turn
        </Button>
        <Button
          keys="C"
          unavailable={!rated && "These turns have no confidence scores."}
          onClick={() => actions.leastConfident()}
        >
          Least confident
        </Button>
        <Button icon="minus" label="Zoom out" onClick={() => actions.lanes?.zoom(0.5)} />
        <Button icon="plus" label="Zoom in" onClick={() => actions.lanes?.zoom(2)} />
      </div>
    </div>
  );
}

export function Timeline({ actions, peaks }: { actions: Actions; peaks: Uint8Array }) {
  const [open, setOpen] = useState(() => actions.session.state.turns.length > 0 && matchMedia(ROOMY).matches);
  return (
    <footer class="dock">
      <div class="bar transport">
        <Transport actions={actions} />
        <Button icon="lanes" aria-expanded={open} onClick={() => setOpen(!open)} short>
          Lanes
        </Button>
      </div>
      {open && <LanesPanel actions={actions} peaks={peaks} />}
    </footer>
  );
}
