/** The text, edited in place. What is typed goes to the session, and the session's state comes back. */

import { Fragment, type Node } from "prosemirror-model";
import { EditorState, Selection as Range, TextSelection, type Transaction } from "prosemirror-state";
import { ReplaceStep } from "prosemirror-transform";
import { EditorView } from "prosemirror-view";
import { type Draft, type Paragraph, type Passage, textOf, whole } from "../model/draft";
import type { Match, Query } from "../model/find";
import { joinParagraphs, replaceText, setText, splitParagraph } from "../model/text";
import { letterRanges, spokenAt, wordAt } from "../model/words";
import { decorations, type Marks } from "./marks";
import type { Player } from "./player";
import { colourOf } from "./recording";
import { nodeOf, placeAt, positionOf, schema } from "./schema";
import type { Selection, Session } from "./session";

const oneLine = (text: string) => text.replace(/[\p{Cc}\p{Cs}\u2028\u2029]+/gu, " ");

export class TextView {
  private readonly view: EditorView;
  private readonly marks: Marks = {};
  private readonly near = new Set<string>();
  private readonly observed = new Set<Element>();
  private readonly observer: IntersectionObserver;
  private readonly stops: (() => void)[];
  private shown: Draft;
  /** While a keystroke is on its way through the session: the state that the browser already shows. */
  private typed: EditorState | undefined;

  constructor(
    mount: HTMLElement,
    private readonly scroller: HTMLElement,
    private readonly session: Session,
    private readonly player: Player,
  ) {
    this.shown = session.state;
    this.observer = new IntersectionObserver((entries) => this.scrolled(entries), {
      root: scroller,
      rootMargin: "100% 0px",
    });
    this.view = new EditorView(mount, {
      state: EditorState.create({ doc: this.document() }),
      attributes: { role: "textbox", "aria-multiline": "true", "aria-label": "Transcript", spellcheck: "false" },
      editable: () => this.shown.paragraphs.length > 0,
      decorations: ({ doc }) => decorations(doc, this.shown.paragraphs, this.near, this.marks),
      dispatchTransaction: (transaction) => this.dispatch(transaction),
      handleKeyDown: (_, event) => this.press(event),
      handleClick: (_, position) => this.clickWord(position),
      handlePaste: (view, event) => {
        view.dispatch(view.state.tr.insertText(oneLine(event.clipboardData?.getData("text/plain") ?? "")));
        return true;
      },
      handleDrop: () => true,
      handleDOMEvents: {
        mousedown: (_, event) => this.clickByline(event),
        click: (_, event) => this.clickByline(event),
        focus: () => session.select(this.selection()),
        beforeinput: (_, event) => {
          if (!event.inputType.startsWith("history") && !event.inputType.startsWith("format")) return;
          event.preventDefault();
          if (event.inputType === "historyUndo") session.undo();
          if (event.inputType === "historyRedo") session.redo();
        },
      },
    });
    this.observe();
    this.stops = [
      session.watch(() => this.refresh()),
      player.watch(() => this.follow()),
      player.jumped.watch(() => this.revealSpoken()),
    ];
  }

  destroy(): void {
    for (const stop of this.stops) stop();
    this.observer.disconnect();
    this.view.destroy();
  }

  focus(): void {
    this.view.focus();
  }

  /** Select letters of a paragraph, and bring them into view. */
  select({ paragraph, from, to }: Match): void {
    const { doc, tr } = this.view.state;
    const anchor = positionOf(doc, paragraph, from);
    if (anchor === undefined) return;
    this.view.dispatch(tr.setSelection(TextSelection.create(doc, anchor, positionOf(doc, paragraph, to))));
    this.reveal(anchor);
  }

  showMatches(query: Query | undefined, match: Match | undefined): void {
    Object.assign(this.marks, { query, match });
    this.redraw();
  }

  revealMatch({ paragraph, from }: Match): void {
    this.reveal(positionOf(this.view.state.doc, paragraph, from)!);
  }

  /** Undo or redo, and show the first place in the text that this changes. */
  travel(action: () => void): void {
    const before = this.view.state.doc;
    action();
    const { doc, tr } = this.view.state;
    const start = before.content.findDiffStart(doc.content);
    if (start === null || !doc.childCount || !this.view.hasFocus()) return;
    const end = Math.max(start, before.content.findDiffEnd(doc.content)!.b);
    const within = placeAt(doc, start).index === placeAt(doc, end).index;
    if (!within && before.textContent === doc.textContent) return;
    this.view.dispatch(tr.setSelection(Range.near(doc.resolve(within ? end : start))));
    this.reveal(start);
  }

  /** Where on the screen the selection begins. */
  anchor(): { left: number; top: number; bottom: number } {
    const { selection } = this.session;
    const id = selection?.kind === "paragraph" && selection.passages[0]!.paragraph;
    const name = id && this.view.dom.querySelector(`[data-id="${CSS.escape(id)}"] .who`);
    return name ? name.getBoundingClientRect() : this.view.coordsAtPos(this.view.state.selection.from);
  }

  private document(): Node {
    const { recording } = this.session;
    const looks = new Map(
      this.shown.speakers.map((speaker) => [speaker.id, [speaker.name, colourOf(recording, speaker)] as const]),
    );
    return schema.nodes.doc.create(
      null,
      Fragment.from(this.shown.paragraphs.map((p) => nodeOf(p, ...looks.get(p.speaker)!))),
    );
  }

  private redraw(): void {
    // The browser reports a moved caret a little later, and drawing first would put it back.
    document.dispatchEvent(new Event("selectionchange"));
    this.view.updateState(this.view.state);
  }

  private refresh(): void {
    const { state, selection } = this.session;
    const chosen = selection?.kind === "paragraph" ? selection.passages[0]!.paragraph : undefined;
    const changed = state.paragraphs !== this.shown.paragraphs || state.speakers !== this.shown.speakers;
    if (!changed && chosen === this.marks.chosen) return;
    [this.shown, this.marks.chosen] = [state, chosen];
    this.marks.spoken = spokenAt(state.paragraphs, this.player.time);
    const [now, doc] = [this.typed ?? this.view.state, this.document()];
    if (doc.eq(now.doc)) return this.view.updateState(now);
    this.view.updateState(EditorState.create({ doc, selection: this.carried(now, doc) }));
    this.observe();
    if (selection?.kind === "caret" || selection?.kind === "words") this.session.selection = this.selection();
  }

  /** The caret stays in its paragraph whatever happens to the others. */
  private carried({ doc: old, selection }: EditorState, doc: Node): Range | undefined {
    if (!old.childCount || !doc.childCount) return undefined;
    const { index, offset } = placeAt(old, selection.from);
    const position = positionOf(doc, old.child(index).attrs.id, offset) ?? Math.min(selection.from, doc.content.size);
    return Range.near(doc.resolve(position));
  }

  private dispatch(transaction: Transaction): void {
    const [old, next] = [this.view.state, this.view.state.apply(transaction)];
    const step = transaction.steps[0];
    if (step instanceof ReplaceStep) {
      const [first, last] = [placeAt(old.doc, step.from), placeAt(old.doc, step.to)];
      const paragraphs = this.shown.paragraphs.slice(first.index, last.index + 1);
      const { id } = paragraphs[0]!;
      if (paragraphs.length === 1 && next.doc.childCount === old.doc.childCount) {
        this.typed = next;
        this.session.type(id, setText(this.shown, paragraphs[0]!, oneLine(next.doc.child(first.index).textContent)));
        this.typed = undefined;
      } else {
        const text = oneLine(step.slice.content.textBetween(0, step.slice.content.size, " "));
        this.session.edit("typing", replaceText(this.shown, paragraphs, first.offset, last.offset, text));
        this.select({ paragraph: id, from: first.offset + text.length, to: first.offset + text.length });
      }
    } else if (!step) {
      this.view.updateState(next);
    }
    this.session.select(this.selection());
  }

  /** The selected words, or else the paragraph that the caret is in. */
  private selection(): Selection | undefined {
    const { doc, selection } = this.view.state;
    if (!doc.childCount) return undefined;
    const [first, last] = [placeAt(doc, selection.from), placeAt(doc, selection.to)];
    const passages = this.shown.paragraphs
      .slice(first.index, last.index + 1)
      .flatMap(({ id, words }, index, all): Passage[] => {
        const [start, end] = [index ? 0 : first.offset, index < all.length - 1 ? Infinity : last.offset];
        const inside = letterRanges(words).map(([from, to]) => from < end && to > start);
        return inside.includes(true)
          ? [{ paragraph: id, from: inside.indexOf(true), to: inside.lastIndexOf(true) + 1 }]
          : [];
      });
    if (!selection.empty && passages.length) return { kind: "words", passages };
    return { kind: "caret", passages: [whole(this.shown.paragraphs[first.index]!)] };
  }

  private press({ key, isComposing }: KeyboardEvent): boolean {
    if (isComposing || !["Enter", "Backspace", "Delete"].includes(key)) return false;
    const { doc, selection, tr } = this.view.state;
    const { index, offset } = placeAt(doc, selection.from);
    const { paragraphs } = this.shown;
    if (key === "Enter") {
      const [draft, second] = splitParagraph(this.shown, paragraphs[index]!, offset);
      this.session.edit("new paragraph", draft);
      if (second) this.select({ paragraph: second.id, from: 0, to: 0 });
    } else if (!selection.empty) {
      this.view.dispatch(
        tr.step(
          new ReplaceStep(Math.max(selection.from, 1), Math.min(selection.to, doc.content.size - 1), doc.slice(0, 0)),
        ),
      );
    } else if (key === "Backspace" && offset === 0) {
      this.join(paragraphs[index - 1], paragraphs[index]);
    } else if (key === "Delete" && offset === doc.child(index).content.size) {
      this.join(paragraphs[index], paragraphs[index + 1]);
    } else {
      return false;
    }
    return true;
  }

  private join(first: Paragraph | undefined, second: Paragraph | undefined): void {
    if (!first || !second) return;
    this.session.edit("joining paragraphs", joinParagraphs(this.shown, [first, second]));
    const seam = textOf(first.words).trimEnd().length;
    this.select({ paragraph: first.id, from: seam, to: seam });
  }

  private clickWord(position: number): void {
    const { index, offset } = placeAt(this.view.state.doc, position);
    const paragraph = this.shown.paragraphs[index];
    if (paragraph) this.player.seek((paragraph.words[wordAt(paragraph.words, offset)] ?? paragraph).start);
    this.session.select(this.selection());
  }

  private clickByline(event: MouseEvent): boolean {
    const button = (event.target as Element).closest(".byline button");
    const id = button?.closest<HTMLElement>(".paragraph")?.dataset.id;
    const paragraph = this.shown.paragraphs.find((other) => other.id === id);
    if (!button || !paragraph) return false;
    event.preventDefault();
    if (event.type === "click" && button.matches(".when")) {
      this.player.playFrom(paragraph.start);
    } else if (event.type === "click") {
      this.session.select({ kind: "paragraph", passages: [whole(paragraph)] });
    }
    return true;
  }

  private observe(): void {
    const present = new Set(this.view.dom.children);
    for (const element of this.observed) {
      if (present.has(element)) continue;
      this.observer.unobserve(element);
      this.observed.delete(element);
    }
    for (const element of present) {
      if (!this.observed.has(element)) this.observer.observe(element);
      this.observed.add(element);
    }
  }

  private scrolled(entries: IntersectionObserverEntry[]): void {
    for (const { target, isIntersecting } of entries) {
      const id = (target as HTMLElement).dataset.id!;
      if (isIntersecting) this.near.add(id);
      else if (target.isConnected) this.near.delete(id);
    }
    this.redraw();
  }

  private spokenPosition(): number | undefined {
    const { paragraph, word } = this.marks.spoken ?? {};
    return paragraph && positionOf(this.view.state.doc, paragraph.id, letterRanges(paragraph.words)[word!]?.[0] ?? 0);
  }

  /** The text scrolls with the audio, unless the reader has scrolled away or is typing. */
  private follow(): void {
    const [old, spoken] = [this.marks.spoken, spokenAt(this.shown.paragraphs, this.player.time)];
    if (old?.paragraph === spoken?.paragraph && old?.word === spoken?.word) return;
    if (this.view.composing) return;
    this.marks.spoken = spoken;
    this.redraw();
    const position = this.spokenPosition();
    if (position === undefined || (spoken!.word < 0 && spoken!.paragraph.words.length)) return;
    const [{ top }, box] = [this.view.coordsAtPos(position), this.scroller.getBoundingClientRect()];
    const leaving = top > box.bottom - 70 && top < box.bottom + 40;
    if (leaving && this.player.playing && !this.session.isTyping)
      this.scroller.scrollBy({ top: top - box.top - box.height / 3 });
  }

  private revealSpoken(): void {
    const next = this.shown.paragraphs.find(({ end }) => end > this.player.time);
    const position = this.spokenPosition() ?? (next && positionOf(this.view.state.doc, next.id, 0));
    if (position !== undefined) this.reveal(position);
  }

  private reveal(position: number): void {
    const [{ top, bottom }, box] = [this.view.coordsAtPos(position), this.scroller.getBoundingClientRect()];
    if (top < box.top || bottom > box.bottom) this.scroller.scrollBy({ top: top - box.top - box.height / 3 });
  }
}
