/** A line in a list of recordings. */

import type { ComponentChildren } from "preact";
import { Button } from "./Button";
import { useSignal } from "./signal";
import type { Upload, Uploads } from "./uploads";

export const percent = (share: number) => `${Math.floor(100 * share)}%`;
export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? "" : "s"}`;

interface Props {
  name: string;
  href?: string;
  details?: ComponentChildren;
  /** What is going on, and how far it has come. */
  doing?: string;
  progress?: number;
  problem?: string | null;
  children?: ComponentChildren;
}

export function Row({ name, href, details, doing, progress, problem, children }: Props) {
  return (
    <li class="row">
      <div class="grow">
        {href ? (
          <a class="name" href={href} dir="auto">
            {name}
          </a>
        ) : (
          <span class="name" dir="auto">
            {name}
          </span>
        )}
        {details && <div class="faint">{details}</div>}
        {doing && (
          <div class="doing">
            {progress !== undefined && <progress value={progress} aria-label={name} />}
            {doing}
          </div>
        )}
        <div class="problem" role="status">
          {problem}
        </div>
      </div>
      {children}
    </li>
  );
}

function uploading({ sent, retries }: Upload): string {
  if (retries) return "The upload was interrupted. Trying again…";
  return sent === undefined ? "Waiting to upload" : `Uploading, ${percent(sent)}`;
}

export function UploadRows<Answer>({ uploads }: { uploads: Uploads<Answer> }) {
  useSignal(uploads);
  return uploads.all.map((upload, index) => (
    <Row
      key={index}
      name={upload.file.name}
      doing={upload.fault ? undefined : uploading(upload)}
      progress={upload.sent}
      problem={upload.fault?.message}
    >
      {upload.fault && (
        <Button class="outlined" onClick={() => uploads.retry(upload)}>
          Try again
        </Button>
      )}
      <Button class="outlined" onClick={() => uploads.remove(upload)}>
        {upload.fault ? "Dismiss" : "Cancel"}
      </Button>
    </Row>
  ));
}
