/** The application. The part of the address after "#" says which page, so every page has a lasting one. */

import { useLayoutEffect, useState } from "preact/hooks";
import { Gate } from "../ui/Gate";
import { show } from "../ui/page";
import { setup } from "./api";
import { Library } from "./Library";
import { People } from "./People";
import { RecordingPage } from "./Recording";

function App() {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  const [, id, time] = hash.match(/^#\/recordings\/([^?]+)(?:\?t=(\d+(?:\.\d+)?))?/) ?? [];
  if (id) return <RecordingPage key={id} id={id} time={time ? Number(time) : undefined} />;
  return hash === "#/people" ? <People /> : <Library />;
}

// Where a page takes no files, the browser would leave it to show one that was dropped.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
show(
  <Gate signedIn={setup.signedIn}>
    <App />
  </Gate>,
);
