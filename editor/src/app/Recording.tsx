/** A recording of the library, open in the editor. */

import { useLayoutEffect, useState } from "preact/hooks";
import { Editor } from "../editor/Editor";
import { Player } from "../editor/player";
import type { Row } from "../editor/recording";
import { Session } from "../editor/session";
import { hasWords } from "../model/draft";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { DeadEnd } from "../ui/Gate";
import { json, plain, request, usePolled } from "../ui/http";
import { Icon } from "../ui/Icon";
import { NameField } from "../ui/NameField";
import { download } from "../ui/page";
import { useSignal } from "../ui/signal";
import { attempt, tell } from "../ui/Toast";
import { doing, type Entry, isBusy, pathOf, ServerStore, setup } from "./api";
import { Language } from "./Language";
import { usePeople } from "./People";
import { Remember } from "./Remember";

/** In the order of the menu: heading, format, label, and whether it needs words. */
const EXPORTS = [
  ["Documents", "docx", "Word", true],
  ["Documents", "html", "Web page", true],
  ["Documents", "txt", "Plain text", true],
  ["Documents", "md", "Markdown", true],
  ["Subtitles", "srt", "SRT", true],
  ["Subtitles", "vtt", "WebVTT", true],
  ["For other tools", "csv", "Spreadsheet (CSV)", false],
  ["For other tools", "json", "JSON", false],
  ["For other tools", "textgrid", "Praat TextGrid", false],
  ["For other tools", "elan", "ELAN", false],
  ["For other tools", "stm", "STM", true],
  ["For other tools", "rttm", "RTTM", false],
  ["To share", "page", "This editor and the audio in one file", false],
] as const;

async function open(id: string) {
  const store = new ServerStore(pathOf(id));
  const [entry, opened] = await Promise.all([json<Entry>(pathOf(id)), store.load()]);
  const peaks = new Uint8Array(await (await request(`${pathOf(id)}/peaks`)).arrayBuffer());
  const recording = { ...opened.recording, name: entry.name };
  return {
    first: entry,
    peaks,
    session: new Session(recording, store, opened),
    player: new Player(recording, `${pathOf(id)}/audio`),
  };
}

function Opened({ first, peaks, session, player, time }: Awaited<ReturnType<typeof open>> & { time?: number }) {
  const path = pathOf(first.id);
  const {
    value: entry = first,
    fault,
    refresh,
  } = usePolled(
    () => json<Entry>(path),
    (now) => (isBusy(now) ? 700 : 3000),
  );
  const people = usePeople();
  const [asking, setAsking] = useState<"count" | "language">();
  useSignal(session);
  useLayoutEffect(() => void (document.title = `${entry.name} · diarist`), [entry.name]);
  useLayoutEffect(() => void session.sync.run(), [entry.state]);
  useLayoutEffect(() => {
    if (time === undefined) return;
    player.playFrom(time);
  }, [time]);

  const afterSaving = async (url: string, method?: string, body?: unknown) => (
    await session.saved(),
    request(url, method, body)
  );
  const start = (task: unknown) => afterSaving(`${path}/task`, "POST", task).then(refresh);
  const save = async (format: string) => {
    const response = await afterSaving(`${path}/export/${format}`);
    const name = response.headers.get("Content-Disposition")!.split("''")[1]!;
    download(await response.blob(), decodeURIComponent(name));
  };
  const worded = hasWords(session.state);
  const exports = EXPORTS.filter(
    ([, format, , needsWords]) => setup.formats.includes(format) && (worded || !needsWords),
  ).map(([heading, format, label], index, all) => ({
    label,
    heading: heading === all[index - 1]?.[0] ? undefined : heading,
    run: () => save(format),
  }));
  const [busy, close] = [isBusy(entry), () => setAsking(undefined)];

  const notices = (
    <>
      {fault?.status === 404 && <p class="notice warning">This recording has been deleted from the library.</p>}
      {busy && (
        <div class="notice">
          <span class="grow doing">
            <progress value={entry.progress ?? 0} aria-label="Progress" /> {doing(entry)}
          </span>
          <Button class="outlined" onClick={() => attempt(() => request(`${path}/task`, "DELETE").then(refresh))}>
            Cancel
          </Button>
        </div>
      )}
      <div role="status">
        {entry.note && session.state.turns.length > 0 && (
          <div class="notice">
            <span class="grow">{plain(entry.note)}</span>
            <Button
              icon="close"
              label="Dismiss"
              onClick={() => attempt(() => request(`${path}/note`, "DELETE").then(refresh))}
            />
          </div>
        )}
      </div>
      {!busy && !worded && session.state.turns.length > 0 && (
        <div class="notice">
          <span class="grow">
            {setup.noWords ?? "This recording has not been transcribed."} You can type the words yourself.
          </span>
          {!setup.noWords && (
            <Button class="outlined" onClick={() => setAsking("language")}>
              Transcribe
            </Button>
          )}
        </div>
      )}
    </>
  );

  return (
    <>
      <Editor
        {...{ session, player, peaks, exports, notices }}
        home={
          <a class="button" href="#/">
            <Icon name="left" />
            <span class="short">Library</span>
          </a>
        }
        title={
          <NameField
            label="Name of the recording"
            value={entry.name}
            onChange={(name) => attempt(() => request(path, "PATCH", { name }).then(refresh))}
          />
        }
        status={{
          saved: "Saved",
          unsaved: "Your latest edits are not saved yet. Keep this page open, and it will go on trying.",
        }}
        onSave={() => attempt(() => session.saved().then(() => tell("Your edits are saved as you make them.")))}
        turnTaking={async () => ({ rows: (await (await afterSaving(`${path}/turn-taking`)).json()) as Row[] })}
        underSpeaker={(speaker) =>
          people.value && (
            <Remember
              speaker={speaker}
              people={people.value}
              remember={() =>
                afterSaving("library/people", "POST", { recording: entry.id, speaker: speaker.id }).then(people.refresh)
              }
            />
          )
        }
        underSpeakers={
          <Button
            icon="people"
            unavailable={busy && "Wait for the work on this recording to finish, or cancel it."}
            onClick={() => setAsking("count")}
          >
            Wrong number of people?
          </Button>
        }
      />
      {asking === "count" && (
        <Dialog
          title="How many people are there really?"
          onClose={close}
          confirm={{ label: "Find them", run: (answers) => start({ speakers: Number(answers.get("speakers")) }) }}
        >
          <label>
            People
            <input
              name="speakers"
              type="number"
              min={1}
              max={200}
              defaultValue={String(session.state.speakers.length + 1)}
              required
            />
          </label>
          <p class="faint">
            Who spoke when is worked out again, in place of any turns that you moved. Your words and names are kept, and
            you can undo it.
          </p>
        </Dialog>
      )}
      {asking === "language" && (
        <Dialog
          title="Transcribe"
          onClose={close}
          confirm={{
            label: "Transcribe",
            run: (answers) => start({ diarize: false, transcribe: true, language: answers.get("language") || null }),
          }}
        >
          <Language />
        </Dialog>
      )}
    </>
  );
}

export function RecordingPage({ id, time }: { id: string; time?: number }) {
  const { value, fault } = usePolled(
    () => open(id),
    () => Infinity,
  );
  if (value) return <Opened {...value} time={time} />;
  if (!fault) return null;
  const title = fault.status === 404 ? "There is nothing here" : "This cannot be opened yet";
  return <DeadEnd title={title} message={fault.message} back="Back to the library" href="#/" />;
}
