/** Where recordings come in: dropped anywhere on the page, or chosen. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./Button";
import { attempt, tell } from "./Toast";

/** What the service tells a page that uploads. */
export interface Accepts {
  readonly suffixes: readonly string[];
  readonly maxBytes: number;
}

async function filesBelow(entry: FileSystemEntry): Promise<File[]> {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile)
    return [await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject))];
  const [reader, files] = [(entry as FileSystemDirectoryEntry).createReader(), [] as File[]];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!batch.length) return files;
    for (const child of batch) files.push(...(await filesBelow(child)));
  }
}

export function Drop({
  accepts,
  onFiles,
  children,
}: {
  accepts: Accepts;
  onFiles: (files: File[]) => void;
  children?: ComponentChildren;
}) {
  const [over, setOver] = useState(false);
  const [filePicker, folderPicker] = [useRef<HTMLInputElement>(null), useRef<HTMLInputElement>(null)];
  // A file that is named outright can be anything, but a folder holds notes and pictures too.
  const recordings = (files: File[]) =>
    files
      .filter(
        ({ name }) => !name.startsWith(".") && accepts.suffixes.some((suffix) => name.toLowerCase().endsWith(suffix)),
      )
      .sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
  const take = (files: File[]) => {
    const large = files.filter(({ size }) => size > accepts.maxBytes);
    if (large.length)
      tell(
        `Larger than the limit of ${Math.round(accepts.maxBytes / 1e6)} MB: ${large.map(({ name }) => name).join(", ")}`,
      );
    if (!files.length) tell("There are no recordings in that.");
    onFiles(files.filter((file) => !large.includes(file)));
  };
  const chosen = (input: HTMLInputElement) => {
    const files = [...input.files!];
    input.value = ""; // or choosing the same file again would not count as a change
    take(input.webkitdirectory ? recordings(files) : files);
  };
  useLayoutEffect(() => {
    document.ondragover = (event) => (event.preventDefault(), setOver(event.dataTransfer!.types.includes("Files")));
    document.ondragleave = (event) => event.relatedTarget || setOver(false);
    document.ondrop = (event) => {
      event.preventDefault();
      setOver(false);
      const items = [...event.dataTransfer!.items].filter(({ kind }) => kind === "file");
      const found = items.map(async (item) => {
        const entry = item.webkitGetAsEntry();
        return entry?.isDirectory ? recordings(await filesBelow(entry)) : (item.getAsFile() ?? []);
      });
      if (items.length) void attempt(async () => take((await Promise.all(found)).flat()));
    };
    return () => void (document.ondragover = document.ondragleave = document.ondrop = null);
  });
  return (
    <section class={over ? "drop over" : "drop"} aria-label="Add recordings">
      <div class="invitation">
        <strong>Drop recordings here</strong>
        <span class="faint">Audio or video, several at once, or a whole folder</span>
        <div class="bar">
          <Button class="primary" icon="upload" onClick={() => filePicker.current!.click()}>
            Choose files
          </Button>
          <Button class="outlined" onClick={() => folderPicker.current!.click()}>
            Choose a folder
          </Button>
        </div>
      </div>
      <input ref={filePicker} type="file" multiple hidden onChange={(event) => chosen(event.currentTarget)} />
      <input
        ref={folderPicker}
        type="file"
        {...{ webkitdirectory: true }}
        hidden
        onChange={(event) => chosen(event.currentTarget)}
      />
      <div class="bar settings">{children}</div>
    </section>
  );
}

export function SpeakerCount({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  return (
    <label>
      Speakers
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        <option value="">Find out</option>
        {Array.from({ length: 20 }, (_, index) => (
          <option key={index}>{index + 1}</option>
        ))}
      </select>
    </label>
  );
}
