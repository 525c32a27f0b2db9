/** The front page of `diarist serve`, which is also what a browser gets in place of an error. */

import { useState } from "preact/hooks";
import { length } from "../model/time";
import { Button } from "../ui/Button";
import { type Accepts, Drop, SpeakerCount } from "../ui/Drop";
import { DeadEnd, Gate, SignIn } from "../ui/Gate";
import { type Failure, json, plain, request, usePolled } from "../ui/http";
import { embedded, Logo, show } from "../ui/page";
import { counted, percent, Row, UploadRows } from "../ui/Row";
import { Signal, useSignal } from "../ui/signal";
import { attempt } from "../ui/Toast";
import { Uploads } from "../ui/uploads";

interface Front extends Accepts {
  readonly signedIn: boolean;
  readonly keepHours: number;
}

interface Refusal {
  readonly status: number;
  readonly detail: string;
  readonly root: string;
}

/** The service lists nobody's jobs, so the browser remembers its own. */
interface Job {
  readonly id: string;
  readonly name: string;
  readonly speakers: number;
}

const STORAGE_KEY = `diarist:jobs:${location.pathname}`;
const jobsChanged = new Signal();
let jobs: readonly Job[] = [];

function changeJobs(change: (jobs: readonly Job[]) => readonly Job[]): void {
  try {
    jobs = JSON.parse(localStorage.getItem(STORAGE_KEY)!) ?? jobs;
    localStorage.setItem(STORAGE_KEY, JSON.stringify(change(jobs)));
  } catch {
    // With storage turned off, the list lasts as long as the page.
  }
  jobs = change(jobs);
  jobsChanged.notify();
}

async function progressOf({ id }: Job) {
  const status = await json<{ state: string; progress: number; error: string | null }>(`v1/jobs/${id}`);
  const result =
    status.state === "done" ? await json<{ duration: number; speakers: string[] }>(`v1/jobs/${id}/result`) : undefined;
  return { ...status, result };
}

function JobRow({ job }: { job: Job }) {
  const forget = () => changeJobs((all) => all.filter(({ id }) => id !== job.id));
  const { value, fault } = usePolled(
    () => progressOf(job).catch((error: Failure) => (error.status === 404 && forget(), Promise.reject(error))),
    ({ result, error }) => (result || error ? Infinity : 500),
  );
  const { state, progress = 0, error, result } = value ?? {};
  const found = result?.speakers.length;
  const shortfall =
    found === 0
      ? "No speech was found."
      : found &&
        found < job.speakers &&
        `You asked for ${job.speakers} speakers, but there is only enough speech for ${found}.`;
  const doing = { queued: "Waiting for its turn", running: `Finding who spoke, ${percent(progress)}` }[state ?? ""];
  return (
    <Row
      name={job.name}
      href={found ? `v1/jobs/${job.id}/review` : undefined}
      details={result && `${length(result.duration)} · ${counted(found!, "speaker")}`}
      doing={doing}
      progress={state === "running" ? progress : undefined}
      problem={fault ? `${fault.message} Trying again…` : error ? plain(error) : shortfall || undefined}
    >
      <Button class="outlined" onClick={() => attempt(() => request(`v1/jobs/${job.id}`, "DELETE").then(forget))}>
        {doing ? "Cancel" : "Delete"}
      </Button>
    </Row>
  );
}

const uploads = new Uploads<{ id: string }>(({ id }, { file, url }) => {
  const speakers = Number(new URL(url, location.href).searchParams.get("speakers"));
  changeJobs((all) => [{ id, name: file.name, speakers }, ...all]);
});

function FrontPage(front: Front) {
  const [speakers, setSpeakers] = useState("");
  useSignal(jobsChanged);
  return (
    <div class="shelf">
      <header class="bar top">
        <Logo />
      </header>
      <main>
        <h1>Who spoke when</h1>
        <Drop
          accepts={front}
          onFiles={(files) => uploads.add(files, `v1/jobs?review=true${speakers && `&speakers=${speakers}`}`)}
        >
          <SpeakerCount value={speakers} onChange={setSpeakers} />
          <span class="faint">
            Each result, with its copy of the audio, is deleted after {counted(front.keepHours, "hour")}.
          </span>
        </Drop>
        <ul class="rows">
          <UploadRows uploads={uploads} />
          {jobs.map((job) => (
            <JobRow key={job.id} job={job} />
          ))}
        </ul>
      </main>
    </div>
  );
}

function RefusalPage({ status, detail, root }: Refusal) {
  if (status === 401) return <SignIn root={root} onDone={() => location.reload()} />;
  const title = status === 404 ? "There is nothing here" : "This cannot be shown";
  return <DeadEnd title={title} message={plain(detail)} back="Back to the front page" href={root} />;
}

const data = embedded<Front | Refusal>();
if ("status" in data) {
  show(<RefusalPage {...data} />);
} else {
  changeJobs((all) => all);
  show(
    <Gate signedIn={data.signedIn}>
      <FrontPage {...data} />
    </Gate>,
  );
}
