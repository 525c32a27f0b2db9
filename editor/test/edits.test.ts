import { deepEqual, equal, ok } from "node:assert/strict";
import { test } from "node:test";
import type { State } from "../src/model/changes";
import { type Draft, inOrder, textOf, whole } from "../src/model/draft";
import { find, replace } from "../src/model/find";
import { nextUndo, recorded, redone, undone } from "../src/model/history";
import { mergeSpeakers, removeSpeaker } from "../src/model/speakers";
import { giveWords, joinParagraphs, replaceText, setText, splitParagraph } from "../src/model/text";
import { addTurn, giveTurn, newTurn, removeTurn, resizeTurn, splitTurn } from "../src/model/turns";
import { retime, spokenAt, tokens } from "../src/model/words";
import { lines, talk, turns } from "./support";

const TALK = talk(["A", 0, "one two three four"], ["B", 4, "five"], ["A", 5, "six seven"]);
const FIRST = TALK.paragraphs[0]!;
const typed = (...texts: string[]) =>
  texts.reduce(retime, FIRST).words.map((w) => `${w.text.trim()} ${w.start}-${w.end}`);

test("tokens add up to the text", () => {
  for (const text of ["", " ", " a  b ", "你好。 OK，好", "don't 🙂 stop"]) equal(tokens(text).join(""), text);
  deepEqual(tokens("你好。 OK"), ["你", "好。", " OK"]);
});

test("a corrected word keeps its times, and is no longer in doubt", () => {
  deepEqual(typed("one too three four"), ["one 0-1", "too 1-2", "three 2-3", "four 3-4"]);
  deepEqual(
    retime(FIRST, "one too three four ").words.map((word) => word.score),
    [0.4, null, 0.4, 0.4],
  );
});

test("a word that is deleted and typed again gets its time back", () => {
  deepEqual(typed("one  three four", "one t three four", "one to three four")[1], "to 1-2");
  deepEqual(typed("one two three ", "one two three 4")[3], "4 3-4");
});

test("words that are split or joined share the time that they had", () => {
  deepEqual(typed("one tw oo three four"), ["one 0-1", "tw 1-1.5", "oo 1.5-2", "three 2-3", "four 3-4"]);
  deepEqual(typed("one twothree four"), ["one 0-1", "twothree 1-3", "four 3-4"]);
});

test("words typed into an empty paragraph spread over it", () => {
  deepEqual(typed("", "abc", "abc ", "abc d", "abc de", "abc de ", "abc de f"), ["abc 0-1.5", "de 1.5-3", "f 3-4"]);
});

test("words given to another speaker take their part of the turn", () => {
  const draft = giveWords(TALK, [{ paragraph: "p0", from: 1, to: 3 }], "C");
  deepEqual(lines(draft), ["A: one", "C: two three", "A: four", "B: five", "A: six seven"]);
  deepEqual(turns(draft), ["A 0-1", "C 1-3", "A 3-4", "B 4-5", "A 5-7"]);
});

test("words given to the next speaker join their paragraph and turn", () => {
  const draft = giveWords(TALK, [{ paragraph: "p0", from: 3, to: 4 }], "B");
  deepEqual(lines(draft), ["A: one two three", "B: four five", "A: six seven"]);
  deepEqual(turns(draft), ["A 0-3", "B 3-5", "A 5-7"]);
});

test("a whole paragraph leaves no sliver of its turn behind", () => {
  const wide = resizeTurn(TALK, TALK.turns[2]!, { start: 5, end: 7.4 });
  deepEqual(turns(giveWords(wide, [whole(wide.paragraphs[2]!)], "C")), ["A 0-4", "B 4-5", "C 5-7.4"]);
});

test("the words follow half of a split turn", () => {
  const split = splitTurn(TALK, TALK.turns[0]!, 2);
  deepEqual(lines(giveTurn(split, split.turns[0]!, "C")).slice(0, 2), ["C: one two", "A: three four"]);
});

test("a short turn given to the speaker around it makes one turn", () => {
  deepEqual(turns(giveTurn(TALK, TALK.turns[1]!, "A")), ["A 0-7"]);
  deepEqual(lines(giveTurn(TALK, TALK.turns[1]!, "A")), ["A: one two three four five six seven"]);
  const nested = talk(["A", 0, "one two three"], ["B", 1, "mm"]);
  deepEqual(turns(giveTurn(nested, nested.turns[1]!, "A")), ["A 0-3"]);
});

test("the words follow a boundary, whichever side is moved first", () => {
  const shrink = (draft: Draft) => resizeTurn(draft, TALK.turns[0]!, { start: 0, end: 3 });
  const grow = (draft: Draft) => resizeTurn(draft, TALK.turns[1]!, { start: 3, end: 5 });
  for (const draft of [shrink(grow(TALK)), grow(shrink(TALK))]) equal(lines(draft)[1], "B: four five");
});

test("a turn with no words has a paragraph to type into, for as long as it lasts", () => {
  const added = addTurn(TALK, newTurn({ start: 9, end: 11 }, "C"));
  equal(lines(added).at(-1), "C: ");
  equal(lines(giveTurn(added, added.turns[3]!, "B")).at(-1), "B: ");
  deepEqual(lines(removeTurn(added, added.turns[3]!)), lines(TALK));
});

test("deleting across paragraphs changes nobody's words to another's", () => {
  deepEqual(lines(replaceText(TALK, TALK.paragraphs, 7, 3, "!")), ["A: one two!", "A: seven"]);
  deepEqual(lines(replaceText(TALK, TALK.paragraphs.slice(0, 2), 3, 0, "")), ["A: one", "B: five", "A: six seven"]);
});

test("speakers merge, and only one without words can be removed", () => {
  deepEqual(turns(mergeSpeakers(TALK, "B", "A")), ["A 0-7"]);
  equal(removeSpeaker(TALK, "B"), TALK);
  equal(removeSpeaker(TALK, "C").speakers.length, 2);
});

test("replacing takes the query literally and keeps the times between matches", () => {
  const draft = talk(["A", 0, "Ann (a.) met Anna and ann"]);
  const query = { text: "ann", matchCase: false, wholeWords: true };
  equal(find(draft.paragraphs, { ...query, text: "(a.)" }).length, 1);
  equal(find(draft.paragraphs, { ...query, matchCase: true, wholeWords: false }).length, 1);
  const replaced = replace(draft, find(draft.paragraphs, query), "Jo $& Lee");
  deepEqual(lines(replaced), ["A: Jo $& Lee (a.) met Anna and Jo $& Lee"]);
  deepEqual(replaced.paragraphs[0]!.words[4], draft.paragraphs[0]!.words[2]);
});

test("the word being said is found through an interruption", () => {
  const { paragraphs } = talk(["A", 0, "one two three"], ["B", 1, "mm"]);
  const said = (time: number) => spokenAt(paragraphs, time);
  deepEqual(
    [0.5, 1.5, 2.1, 9].map((time) => said(time)?.paragraph.words[said(time)!.word]?.text),
    ["one", "mm", " three", undefined],
  );
});

test("a run of typing is one step", () => {
  let state = recorded(TALK, setText(TALK, FIRST, "x"), "typing");
  state = recorded(state, setText(state, state.paragraphs[0]!, "xy"), "typing", nextUndo(state)!.id);
  deepEqual(undone(state).paragraphs, TALK.paragraphs);
});

test("any run of edits loses no word, doubles no turn, and is undone and redone exactly", () => {
  let seed = 1;
  const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
  const any = <T>(items: readonly T[]) => items[below(items.length)]!;
  const span = (start = below(70) / 10) => ({ start, end: start + (1 + below(30)) / 10 });
  const edits: ((draft: Draft) => Draft)[] = [
    (d) => giveTurn(d, any(d.turns), any(d.speakers).id),
    (d) => resizeTurn(d, any(d.turns), span()),
    (d) => splitTurn(d, any(d.turns), span().start),
    (d) => addTurn(d, newTurn(span(), any(d.speakers).id)),
    (d) => (d.turns.length > 1 ? removeTurn(d, any(d.turns)) : d),
    (d) => splitParagraph(d, any(d.paragraphs), below(12))[0],
    (d) => joinParagraphs(d, d.paragraphs.slice(below(d.paragraphs.length)).slice(0, 2)),
    (d) => giveWords(d, d.paragraphs.slice(below(3), 3).map(whole), any(d.speakers).id),
    (d) => giveWords(d, [{ ...whole(any(d.paragraphs)), to: 1 }], any(d.speakers).id),
  ];
  const said = (d: Draft) => d.paragraphs.flatMap((p) => p.words.map((w) => `${w.start} ${w.text.trim()}`)).sort();
  const content = ({ steps: _, ...draft }: State) => draft;
  for (let run = 0; run < 300; run++) {
    let state = TALK;
    for (let step = 0; step < 12; step++) {
      state = recorded(state, any(edits)(state), "edit");
      deepEqual(said(state), said(TALK));
      deepEqual([state.turns, state.paragraphs], [inOrder(state.turns), inOrder(state.paragraphs)]);
      for (const p of state.paragraphs) equal(tokens(textOf(p.words)).length, p.words.length);
      for (const a of state.turns) {
        ok(a.start < a.end);
        ok(!state.turns.some((b) => a !== b && a.speaker === b.speaker && a.start < b.end && b.start < a.end));
      }
    }
    const start = state.steps.reduce(undone, state);
    deepEqual(content(start), content(TALK));
    deepEqual(state.steps.reduce(redone, start), state);
  }
});
