/** The list of speakers, where they are named, merged and removed. */

import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Speaker } from "../model/draft";
import { canRemove, mergeSpeakers, removeSpeaker, renameSpeaker } from "../model/speakers";
import { clock } from "../model/time";
import { talkSeconds } from "../model/turns";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { NameField } from "../ui/NameField";
import { tell } from "../ui/Toast";
import type { Actions } from "./actions";
import { colourOf } from "./recording";

interface Props {
  actions: Actions;
  /** What the page adds under each speaker, and under them all. */
  under?: (speaker: Speaker) => ComponentChildren;
  children?: ComponentChildren;
}

/** Names are typed one after another, so Tab from a name that was just typed goes to the next. */
function tabBetweenNames(event: KeyboardEvent): void {
  const name = event.target as HTMLElement;
  const next = name.closest("li")?.nextElementSibling?.querySelector("textarea");
  if (event.key !== "Tab" || event.shiftKey || !name.matches("[data-touched]") || !next) return;
  event.preventDefault();
  next.focus();
}

export function Speakers({ actions, under, children }: Props) {
  const { session, player } = actions;
  const { speakers, turns } = session.state;
  const [added, setAdded] = useState<string>();
  const seconds = useMemo(() => talkSeconds(turns), [turns]);
  const total = [...seconds.values()].reduce((sum, own) => sum + own, 0) || 1;

  const merge = (from: Speaker, into: Speaker) => {
    session.edit("merging speakers", mergeSpeakers(session.state, from.id, into.id));
    tell(`${from.name} and ${into.name} are now one speaker.`, { label: "Undo", run: () => actions.undo() });
  };
  const rename = (speaker: Speaker, name: string) => {
    const namesake = session.state.speakers.find((other) => other.id !== speaker.id && other.name === name);
    if (namesake) merge(speaker, namesake);
    else session.edit("renaming", renameSpeaker(session.state, speaker.id, name));
  };
  const listen = ({ id }: Speaker) => {
    const [longest] = turns.filter(({ speaker }) => speaker === id).sort((a, b) => b.end - b.start - (a.end - a.start));
    player.playFrom(longest!.start);
  };
  const choices = (speaker: Speaker) => [
    ...(seconds.has(speaker.id) ? [{ label: "Listen to this voice", run: () => listen(speaker) }] : []),
    ...speakers
      .filter((other) => other !== speaker)
      .map((other) => ({ label: `Same person as ${other.name}`, run: () => merge(speaker, other) })),
    ...(canRemove(session.state, speaker.id)
      ? [{ label: "Remove", run: () => session.edit("removing a speaker", removeSpeaker(session.state, speaker.id)) }]
      : []),
  ];

  return (
    <aside class="speakers" aria-labelledby="speakers">
      <h2 id="speakers">Speakers</h2>
      <ul onKeyDown={tabBetweenNames}>
        {speakers.map((speaker, index) => {
          const share = Math.round((100 * (seconds.get(speaker.id) ?? 0)) / total);
          return (
            <li key={speaker.id} style={{ "--colour": colourOf(session.recording, speaker) }}>
              <i class="badge" aria-hidden="true">
                {index < 9 && index + 1}
              </i>
              <NameField
                label={`Name of speaker ${index + 1}`}
                value={speaker.name}
                focused={speaker.id === added}
                onChange={(name) => rename(speaker, name)}
              />
              <Menu icon="more" label={`More for ${speaker.name}`} items={choices(speaker)} />
              <div class="share">
                <i style={{ "--share": `${share}%` }} />
                {clock(seconds.get(speaker.id) ?? 0)} · {share}%
              </div>
              {under?.(speaker)}
            </li>
          );
        })}
      </ul>
      <div class="more">
        <Button icon="plus" onClick={() => setAdded(actions.addSpeaker().id)}>
          Add speaker
        </Button>
        {children}
      </div>
    </aside>
  );
}
