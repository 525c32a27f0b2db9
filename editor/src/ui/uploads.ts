/** Files on their way to the service, one at a time. */

import { Failure } from "./http";
import { Signal } from "./signal";

const RETRY_MILLISECONDS = 2000;
const MAX_RETRIES = 15;
/** No answer, a busy service, or a proxy that cannot reach it: all may pass. */
const PASSING = [0, 401, 429, 502, 503, 504];

export interface Upload {
  readonly file: File;
  readonly url: string;
  /** From 0 to 1, once it has begun. */
  sent?: number;
  fault?: Failure;
  retries: number;
  abort?: () => void;
}

export class Uploads<Answer> extends Signal {
  all: readonly Upload[] = [];
  private busy = false;

  constructor(private readonly onArrived: (answer: Answer, upload: Upload) => void) {
    super();
    addEventListener("beforeunload", (event) => this.all.some(({ fault }) => !fault) && event.preventDefault());
  }

  add(files: readonly File[], url: string): void {
    this.all = [...this.all, ...files.map((file) => ({ file, url, retries: 0 }))];
    void this.drain();
  }

  remove(upload: Upload): void {
    this.all = this.all.filter((other) => other !== upload);
    upload.abort?.();
    this.notify();
  }

  retry(upload: Upload): void {
    Object.assign(upload, { fault: undefined, sent: undefined, retries: 0 });
    void this.drain();
  }

  private async drain(): Promise<void> {
    this.notify();
    if (this.busy) return;
    this.busy = true;
    for (let upload; (upload = this.all.find(({ fault }) => !fault)); this.notify()) {
      try {
        this.onArrived(await this.send(upload), upload);
        this.remove(upload);
      } catch (error) {
        const fault = error as Failure;
        if (!PASSING.includes(fault.status) || ++upload.retries > MAX_RETRIES) upload.fault = fault;
        else await new Promise((resume) => (this.notify(), setTimeout(resume, RETRY_MILLISECONDS)));
      }
    }
    this.busy = false;
  }

  /** `fetch` cannot say how much it has sent. */
  private send(upload: Upload): Promise<Answer> {
    const [request, form] = [new XMLHttpRequest(), new FormData()];
    form.append("file", upload.file);
    upload.abort = () => request.abort();
    request.upload.onprogress = ({ loaded, total }) => {
      upload.sent = loaded / total;
      this.notify();
    };
    request.open("POST", upload.url);
    request.send(form);
    return new Promise((resolve, reject) => {
      request.onabort = reject;
      request.onerror = () => reject(new Failure(0));
      request.onload = () => {
        const isOurs = request.status < 300 && request.getResponseHeader("Content-Type")?.includes("json");
        if (isOurs) resolve(JSON.parse(request.responseText));
        else reject(new Failure(request.status, request.responseText));
      };
    });
  }
}
