import "./styles/tokens.css";
import "./styles/base.css";
import "./ui/controls.css";
import "./ui/overlays.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { measureOnReturn } from "./changes/measure";
import { listenForKeys } from "./commands/keyboard";
import { connect } from "./live/socket";
import { followHistory } from "./navigation/navigate";
import { keepTabBadge } from "./status/tab-badge";

connect();
followHistory();
listenForKeys();
keepTabBadge();
measureOnReturn();

createRoot(document.getElementById("root") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
