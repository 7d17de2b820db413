import "./styles/tokens.css";
import "./styles/base.css";
import "./ui/controls.css";
import "./ui/overlays.css";
import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { asFailure } from "./api/failure";
import { App } from "./app/App";
import { measureOnReturn } from "./changes/measure";
import { listenForKeys } from "./commands/keyboard";
import { connect } from "./live/socket";
import { followHistory } from "./navigation/navigate";
import { keepTabBadge } from "./status/tab-badge";
import { isHub } from "./team/hub";
import { loadTeam } from "./team/requests";

const root = createRoot(document.getElementById("root") as HTMLElement);
const show = (page: ReactNode) => root.render(<StrictMode>{page}</StrictMode>);

function showBoard() {
  followHistory();
  listenForKeys();
  keepTabBadge();
  if (!isHub) measureOnReturn();
  // Last, as it may deliver the cards at once.
  connect();
  show(<App />);
}

async function showEntrance() {
  const { Entrance } = await import("./team/Entrance");
  addEventListener("hashchange", () => location.reload());
  show(<Entrance />);
}

if (!isHub) showBoard();
else if (location.pathname === "/join") void showEntrance();
else void loadTeam().then(showBoard, (error) => (asFailure(error).status === 401 ? showEntrance() : showBoard()));
