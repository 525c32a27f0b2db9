/** The list of recordings, and the way in for new ones. */

import { useLayoutEffect, useState } from "preact/hooks";
import { length } from "../model/time";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Drop, SpeakerCount } from "../ui/Drop";
import { json, plain, request, usePolled } from "../ui/http";
import { Icon } from "../ui/Icon";
import { Menu } from "../ui/Menu";
import { counted, Row, UploadRows } from "../ui/Row";
import { Signal } from "../ui/signal";
import { attempt } from "../ui/Toast";
import { Uploads } from "../ui/uploads";
import { isUnnamed } from "../model/speakers";
import { doing, type Entry, isBusy, linkTo, pathOf, setup } from "./api";
import { Language } from "./Language";
import { Hits } from "./Search";
import { Shelf } from "./Shelf";

const PAGE_ROWS = 100;
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });

// These outlive the page's component, so that uploads go on while a recording is being edited.
const arrived = new Signal();
const uploads = new Uploads(() => arrived.notify());
const kept = { query: "", settings: { speakers: "", language: "", transcribe: !setup.noWords } };

function Intake() {
  const [settings, setSettings] = useState(kept.settings);
  const { speakers, language, transcribe } = (kept.settings = settings);
  const query = new URLSearchParams({
    transcribe: String(transcribe),
    ...(speakers && { speakers }),
    ...(transcribe && language && { language }),
  });
  return (
    <Drop accepts={setup} onFiles={(files) => uploads.add(files, `library/recordings?${query}`)}>
      <SpeakerCount value={speakers} onChange={(speakers) => setSettings({ ...settings, speakers })} />
      {setup.noWords ? (
        <span class="faint">{setup.noWords}</span>
      ) : (
        <>
          <Language
            value={language}
            disabled={!transcribe}
            onChange={(language) => setSettings({ ...settings, language })}
          />
          <label>
            <input
              type="checkbox"
              checked={transcribe}
              onChange={() => setSettings({ ...settings, transcribe: !transcribe })}
            />
            Write down the words
          </label>
        </>
      )}
    </Drop>
  );
}

function details({ duration, people, added }: Entry): string {
  const named = people.filter((name) => !isUnnamed({ name }));
  const rest = people.length - named.length;
  const who = [...named, ...(rest ? [counted(rest, named.length ? "other" : "speaker")] : [])].join(", ");
  return [duration !== null && length(duration), who, dates.format(added * 1000)].filter(Boolean).join(" · ");
}

function EntryRow({ entry, refresh }: { entry: Entry; refresh: () => void }) {
  const [asking, setAsking] = useState<"rename" | "delete">();
  const send = (path: string, method: string, body?: unknown) =>
    request(pathOf(entry.id) + path, method, body).then(refresh);
  const stopped = !!entry.note && (entry.state === "failed" || entry.state === "cancelled");
  const choices = [
    { label: "Rename", run: () => setAsking("rename") },
    { label: "Delete", run: () => setAsking("delete") },
  ];
  return (
    <Row
      name={entry.name}
      href={entry.revision ? linkTo(entry.id) : undefined}
      details={details(entry)}
      doing={doing(entry)}
      progress={entry.progress ?? undefined}
      problem={entry.note && plain(entry.note)}
    >
      {(isBusy(entry) || stopped) && (
        <Button class="outlined" onClick={() => attempt(() => send("/task", stopped ? "PUT" : "DELETE"))}>
          {stopped ? "Try again" : "Cancel"}
        </Button>
      )}
      <Menu icon="more" label={`More for ${entry.name}`} items={choices} />
      {asking === "rename" && (
        <Dialog
          title="Rename"
          onClose={() => setAsking(undefined)}
          confirm={{ label: "Rename", run: (answers) => send("", "PATCH", { name: answers.get("name") }) }}
        >
          <input
            name="name"
            aria-label="Name"
            defaultValue={entry.name}
            maxLength={200}
            pattern=".*\S.*"
            required
            onFocus={(event) => event.currentTarget.select()}
          />
        </Dialog>
      )}
      {asking === "delete" && (
        <Dialog
          title={`Delete “${entry.name}”?`}
          onClose={() => setAsking(undefined)}
          confirm={{ label: "Delete", danger: true, run: () => send("", "DELETE") }}
        >
          <p>
            Its audio and transcript are deleted from the library for good. Your original file, and any voice remembered
            from it, stay.
          </p>
        </Dialog>
      )}
    </Row>
  );
}

export function Library() {
  const [query, setQuery] = useState(kept.query);
  const [rows, setRows] = useState(PAGE_ROWS);
  const {
    value: entries,
    fault,
    refresh,
  } = usePolled(
    () => json<Entry[]>("library/recordings"),
    (all) => (all.some(isBusy) ? 700 : 5000),
  );
  useLayoutEffect(() => arrived.watch(refresh), []);
  kept.query = query;
  const searching = query.trim() !== "";
  return (
    <Shelf page="Library" fault={fault}>
      <div class="bar heading">
        <h1 class="grow">Library</h1>
        <label class="search">
          <Icon name="search" />
          <input
            type="search"
            aria-label="Search"
            placeholder="Search words and people"
            maxLength={200}
            value={query}
            onInput={(event) => setQuery(event.currentTarget.value)}
          />
        </label>
      </div>
      <div hidden={searching}>
        <Intake />
        <ul class="rows">
          <UploadRows uploads={uploads} />
          {entries?.slice(0, rows).map((entry) => (
            <EntryRow key={entry.id} {...{ entry, refresh }} />
          ))}
        </ul>
        {entries?.length === 0 && (
          <p class="faint empty">
            Your recordings will be listed here. They go to no other service, and stay until you delete them.
          </p>
        )}
        {entries && entries.length > rows && (
          <Button class="outlined" onClick={() => setRows(rows + PAGE_ROWS)}>
            Show more ({entries.length - rows} left)
          </Button>
        )}
      </div>
      {searching && <Hits query={query} />}
    </Shelf>
  );
}
