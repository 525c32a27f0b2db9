/** Line icons on a grid of 20. */

const PATHS = {
  back: "M4 4v4h4M4.4 8A6 6 0 1 1 4.6 12.6",
  forward: "M16 4v4h-4M15.6 8A6 6 0 1 0 15.4 12.6",
  play: "M7 4.5v11l9-5.5z",
  pause: "M6 5h2v10H6zM12 5h2v10h-2z",
  undo: "M7 4 3.5 7.5 7 11M3.5 7.5H12a4 4 0 0 1 0 8H8",
  redo: "m13 4 3.5 3.5L13 11M16.5 7.5H8a4 4 0 0 0 0 8h4",
  search: "M14 9A5 5 0 1 1 4 9a5 5 0 0 1 10 0M12.7 12.7 17 17",
  export: "M10 3v9M6.5 9 10 12.5 13.5 9M4 14v2.5h12V14",
  upload: "M10 13V4M6.5 7 10 3.5 13.5 7M4 14v2.5h12V14",
  lanes: "M3 5h7M9 10h8M5 15h7",
  more: "M4.5 9.5v1M10 9.5v1M15.5 9.5v1",
  plus: "M10 5v10M5 10h10",
  minus: "M5 10h10",
  close: "m5 5 10 10M15 5 5 15",
  up: "m5 12.5 5-5 5 5",
  down: "m5 7.5 5 5 5-5",
  left: "m12 4.5-5.5 5.5 5.5 5.5",
  check: "m4.5 10.5 3.5 3.5 7.5-8",
  people: "M13 7a3 3 0 1 1-6 0 3 3 0 0 1 6 0M4 17c0-6 12-6 12 0",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
