/** Adding, naming, merging and removing speakers. */

import { type Draft, newId, type Speaker } from "./draft";
import { regroup } from "./paragraphs";
import { place } from "./turns";

export const isUnnamed = ({ name }: { name: string }) => /^(SPEAKER_|Speaker )\d+$/.test(name);

export function newSpeaker({ speakers }: Draft): Speaker {
  let number = speakers.length + 1;
  while (speakers.some(({ name }) => name === `Speaker ${number}`)) number++;
  return { id: newId(), name: `Speaker ${number}`, order: (speakers.at(-1)?.order ?? -1) + 1 };
}

export function addSpeaker(draft: Draft, speaker: Speaker): Draft {
  return { ...draft, speakers: [...draft.speakers, speaker] };
}

export function renameSpeaker(draft: Draft, id: string, name: string): Draft {
  return { ...draft, speakers: draft.speakers.map((speaker) => (speaker.id === id ? { ...speaker, name } : speaker)) };
}

export function mergeSpeakers(draft: Draft, from: string, into: string): Draft {
  const moved = draft.turns.filter((turn) => turn.speaker === from);
  const turns = moved.reduce((turns, turn) => place(turns, { ...turn, speaker: into }, 0.001), draft.turns);
  const blanksGiven = draft.paragraphs.map((p) =>
    p.speaker === from && !p.words.length ? { ...p, speaker: into } : p,
  );
  const paragraphs = regroup(blanksGiven, (_word, _index, { speaker }) => (speaker === from ? into : speaker));
  return { speakers: draft.speakers.filter(({ id }) => id !== from), turns, paragraphs };
}

/** Somebody with words can only be merged, so that no word is lost. */
export function canRemove(draft: Draft, id: string): boolean {
  return !draft.paragraphs.some((paragraph) => paragraph.speaker === id && paragraph.words.length);
}

export function removeSpeaker(draft: Draft, id: string): Draft {
  if (!canRemove(draft, id)) return draft;
  return {
    speakers: draft.speakers.filter((speaker) => speaker.id !== id),
    turns: draft.turns.filter((turn) => turn.speaker !== id),
    paragraphs: draft.paragraphs.filter((paragraph) => paragraph.speaker !== id),
  };
}
