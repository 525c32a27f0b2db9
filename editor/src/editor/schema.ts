/** The ProseMirror document: a plain copy of the paragraphs' text. Times stay in the model. */

import { type Node, Schema } from "prosemirror-model";
import { type Paragraph, textOf } from "../model/draft";
import { clock } from "../model/time";

export const schema = new Schema({
  nodes: {
    doc: { content: "paragraph*" },
    paragraph: {
      content: "text*",
      whitespace: "pre",
      attrs: { id: { default: "" }, name: { default: "" }, colour: { default: "" }, start: { default: 0 } },
      toDOM: ({ attrs }) => [
        "div",
        { class: "paragraph", "data-id": attrs.id, style: `--colour: ${attrs.colour}` },
        [
          "div",
          { class: "byline", contenteditable: "false" },
          [
            "button",
            { class: "who", tabindex: "-1", title: "Give this paragraph to someone else", dir: "auto" },
            attrs.name,
          ],
          ["button", { class: "when", tabindex: "-1", title: "Play from here" }, clock(attrs.start)],
        ],
        ["p", { dir: "auto" }, 0],
      ],
    },
    text: {},
  },
});

const nodes = new WeakMap<Paragraph, Node>();

/** The same node for as long as nothing in it changes, so that it is not drawn again. */
export function nodeOf(paragraph: Paragraph, name: string, colour: string): Node {
  const made = nodes.get(paragraph);
  if (made?.attrs.name === name && made.attrs.colour === colour) return made;
  const [{ id, start }, text] = [paragraph, textOf(paragraph.words)];
  const node = schema.nodes.paragraph.create({ id, name, colour, start }, text ? schema.text(text) : null);
  nodes.set(paragraph, node);
  return node;
}

/** A letter's place in the paragraph with that index. */
export interface Place {
  readonly index: number;
  readonly offset: number;
}

export function placeAt(doc: Node, position: number): Place {
  const resolved = doc.resolve(Math.min(Math.max(position, 1), doc.content.size - 1));
  return { index: resolved.index(0), offset: resolved.depth ? resolved.parentOffset : 0 };
}

export function positionOf(doc: Node, id: string, offset: number): number | undefined {
  let found: number | undefined;
  doc.forEach((node, start) => {
    if (node.attrs.id === id) found = start + 1 + Math.min(offset, node.content.size);
  });
  return found;
}
