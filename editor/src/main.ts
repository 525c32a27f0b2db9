/*! Includes wavesurfer.js, copyright katspaugh and contributors, under the BSD 3-Clause licence. */

import { bindCommands } from "./commands";
import { byId, clock, type PageData } from "./data";
import { Edits } from "./edits";
import { Lanes } from "./lanes";
import { showNames, showSelection, showStatistics, showTranscript } from "./panels";
import { Player } from "./player";

const data: PageData = JSON.parse(byId("data").textContent!);
const edits = new Edits(data.result, `diarist:${data.key}`);
const player = new Player(data.result);
new Lanes(data, edits, player);
bindCommands(edits, player);
document.title = byId("title").textContent = data.result.name;

let shownSpeakers: readonly string[] | undefined;
function refresh(): void {
  if (edits.speakers !== shownSpeakers) showNames(data, edits);
  shownSpeakers = edits.speakers;
  showSelection(edits);
  showStatistics(data, edits);
}
edits.addEventListener("change", refresh);
edits.addEventListener("select", () => showSelection(edits));
player.addEventListener("move", () => {
  byId("time").textContent = `${clock(player.time, 1)} / ${clock(data.result.start + data.result.duration)}`;
  byId("play").textContent = player.playing ? "Pause" : "Play";
});
player.addEventListener("ready", () => (document.body.dataset.ready = "true"));
addEventListener("beforeunload", (event) => edits.edited && !edits.stored && event.preventDefault());
refresh();
showTranscript(data, edits, player);
