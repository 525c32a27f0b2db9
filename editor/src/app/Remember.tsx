import { useState } from "preact/hooks";
import type { Speaker } from "../model/draft";
import { isUnnamed } from "../model/speakers";
import { Button } from "../ui/Button";
import { Icon } from "../ui/Icon";
import { attempt, tell } from "../ui/Toast";
import type { Person } from "./People";

/** The offer under a speaker who has been given a name. */
export function Remember({
  speaker,
  people,
  remember,
}: {
  speaker: Speaker;
  people: readonly Person[];
  remember: () => Promise<void>;
}) {
  const [busy, setBusy] = useState(false);
  if (isUnnamed(speaker)) return null;
  if (people.some(({ name }) => name.toLowerCase() === speaker.name.normalize().toLowerCase())) {
    return (
      <span class="remember faint">
        <Icon name="check" /> Voice remembered
      </span>
    );
  }
  const run = async () => {
    setBusy(true);
    await attempt(() => remember().then(() => tell(`${speaker.name} will be named in new recordings.`)));
    setBusy(false);
  };
  return (
    <Button class="remember link" aria-disabled={busy} onClick={() => busy || run()}>
      {busy ? "Learning this voice…" : "Remember this voice"}
    </Button>
  );
}
