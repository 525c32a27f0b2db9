/** The review page: the editor in one file, with its audio, and no server. */

import { Editor } from "../editor/Editor";
import { Player } from "../editor/player";
import type { Recording, Row } from "../editor/recording";
import { Session } from "../editor/session";
import { equal } from "../model/changes";
import { type Draft, hasWords, newId } from "../model/draft";
import { useSignal } from "../ui/signal";
import { download, embedded, Logo, show } from "../ui/page";
import { asJson, asPage, asRttm, asText, type Header, withoutOldNames } from "./files";
import { LocalStore } from "./localStore";

interface Data {
  /** Tells this page's stored edits from those of other pages. */
  readonly key: string;
  readonly recording: Recording;
  readonly header: Header;
  readonly draft: Draft;
  readonly turnTaking: readonly Row[];
  /** Whether `draft` has other turns than `turnTaking` was counted on. */
  readonly stale?: boolean;
}

function embeddedBytes(id: string): Uint8Array<ArrayBuffer> {
  const text = atob(document.getElementById(id)!.textContent!);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

const data = embedded<Data>();
const { recording } = data;
const peaks = embeddedBytes("peaks");
const player = new Player(recording, URL.createObjectURL(new Blob([embeddedBytes("audio")], { type: "audio/webm" })));

function Review({ session }: { session: Session }) {
  useSignal(session);
  const save = (text: string, suffix: string) =>
    download(new Blob([text], { type: "application/octet-stream" }), recording.name + suffix);
  const isStale = () => data.stale || !equal(session.state.turns, data.draft.turns);
  const saveJson = () => save(asJson(session.state, data.header), ".json");
  const savePage = () => {
    // Whoever gets the copy must not see a word or a name that was taken out.
    const { steps: _, ...draft } = session.state;
    const header = withoutOldNames(data.header, draft);
    save(asPage({ ...data, key: newId(), header, draft, stale: isStale() }), " (edited).html");
  };
  const exports = [
    ...(hasWords(session.state)
      ? [{ label: "Transcript as text", hint: ".txt", run: () => save(asText(session.state), ".txt") }]
      : []),
    { label: "Turns and words", hint: ".json", run: saveJson },
    { label: "Turns", hint: ".rttm", run: () => save(asRttm(session.state, recording), ".rttm") },
    { label: "This page, with the edits", hint: ".html", run: savePage },
  ];
  const note =
    "These figures are from before the turns were edited. For new ones, export the JSON and run diarist stats.";
  return (
    <Editor
      {...{ session, player, peaks, exports }}
      home={<Logo />}
      title={recording.name}
      status={{ saved: "Kept in this browser", unsaved: "Export before you close this page." }}
      onSave={saveJson}
      turnTaking={async () => ({ rows: data.turnTaking, note: isStale() ? note : undefined })}
    />
  );
}

const store = new LocalStore(`diarist:2:${data.key}`, { ...data.draft, steps: [] });
void store.load().then((snapshot) => show(<Review session={new Session(recording, store, snapshot)} />));
