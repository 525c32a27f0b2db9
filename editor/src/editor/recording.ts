/** What the editor is told about a recording, and never changes. */

import type { Span, Speaker } from "../model/draft";

export interface Recording {
  readonly name: string;
  /** The time in the file at which the audio begins. */
  readonly start: number;
  readonly duration: number;
  readonly events: readonly (Span & { readonly kind: string })[];
  readonly colours: readonly string[];
}

/** A row of the turn-taking table. The first has headings, and the others a speaker's id first. */
export type Row = readonly (string | number)[];

export const colourOf = ({ colours }: Recording, speaker: Speaker) => colours[speaker.order % colours.length]!;
