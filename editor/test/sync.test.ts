import { deepEqual, equal, ok } from "node:assert/strict";
import { test } from "node:test";
import { type Save, type Snapshot, type Store, Sync } from "../src/editor/sync";
import { applied, type Change, type State } from "../src/model/changes";
import type { Draft } from "../src/model/draft";
import { recorded, undone } from "../src/model/history";
import { removeSpeaker } from "../src/model/speakers";
import { setText } from "../src/model/text";
import { giveTurn } from "../src/model/turns";
import { lines, talk } from "./support";

class Server implements Store {
  now: Snapshot = { revision: 0, state: talk(["A", 0, "one"], ["B", 2, "two"]) };
  losesAnswers = false;
  private lastSave = "";
  revision = async () => this.now.revision;
  load = async () => structuredClone(this.now);
  async save({ id, revision, puts }: Save) {
    if (id !== this.lastSave) {
      if (revision !== this.now.revision) return false;
      [this.now, this.lastSave] = [{ revision: revision + 1, state: applied(this.now.state, puts) }, id];
    }
    if (this.losesAnswers) throw new Error("no answer");
    return true;
  }
}

class Tab {
  state: State;
  lost: readonly Change[] = [];
  readonly sync: Sync;
  constructor(server: Server) {
    this.state = server.now.state;
    this.sync = new Sync(this, server, server.now, () => {});
  }
  receive(state: State, lost: readonly Change[]) {
    Object.assign(this, { state, lost });
  }
  edit(draft: Draft) {
    this.state = recorded(this.state, draft, "edit");
    return this.sync.run();
  }
  type = (index: number, text: string) => this.edit(setText(this.state, this.state.paragraphs[index]!, text));
}

function twoTabs() {
  const server = new Server();
  return [server, new Tab(server), new Tab(server)] as const;
}

test("edits of different paragraphs in two tabs are both kept, and can be undone after a reload", async () => {
  const [server, first, second] = twoTabs();
  await first.type(0, "uno");
  await second.type(1, "dos");
  await first.sync.run();
  for (const { state } of [first, second, server.now]) deepEqual(lines(state), ["A: uno", "B: dos"]);
  deepEqual(lines(undone(undone(new Tab(server).state))), ["A: one", "B: two"]);
});

test("the later of two edits of one paragraph is handed back, not saved", async () => {
  const [server, first, second] = twoTabs();
  await first.type(0, "uno");
  await second.type(0, "eins");
  for (const { state } of [second, server.now]) equal(lines(state)[0], "A: uno");
  ok(JSON.stringify(second.lost).includes("eins"));
});

test("nothing is given to a speaker whom another tab has removed", async () => {
  const [server, first, second] = twoTabs();
  await first.edit(removeSpeaker(first.state, "C"));
  await second.edit(giveTurn(second.state, second.state.turns[0]!, "C"));
  equal(lines(server.now.state)[0], "A: one");
  ok(second.lost.length);
});

test("a lost answer is neither called saved nor taken for a clash", async () => {
  const [server, tab] = twoTabs();
  server.losesAnswers = true;
  await tab.type(0, "u");
  ok(!tab.sync.saved && tab.sync.fault);
  server.losesAnswers = false;
  await tab.type(0, "uno");
  ok(tab.sync.saved && !tab.lost.length);
  equal(lines(server.now.state)[0], "A: uno");
});
