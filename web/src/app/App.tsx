import "./app.css";
import { useEffect } from "react";
import { ArchivePage } from "../archive/ArchivePage";
import { Board } from "../board/Board";
import { CardMenu } from "../card/CardMenu";
import { RenameDialog } from "../card/RenameDialog";
import { Help } from "../commands/Help";
import { Palette } from "../commands/Palette";
import { DetailPanel, preloadDetail } from "../detail/DetailPanel";
import { route } from "../navigation/navigate";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { Banners } from "../status/Banners";
import { Boundary } from "../ui/Boundary";
import { Toaster } from "../ui/Toaster";
import { Header } from "./Header";
import { overlay } from "./overlay";

export function App() {
  const { page, card, focus } = useStore(route);
  const phone = useStore(isPhone);
  const asSidebar = focus && !phone;
  const covered = phone && card !== "";
  useEffect(preloadDetail, []);

  return (
    <Boundary>
      {!covered && <Header />}
      <Banners />
      <main className="workspace" data-layout={asSidebar ? "focus" : "drawer"}>
        <div className="page" inert={covered}>
          <h1 className="visually-hidden">{page === "archive" ? "Archive" : "Board"}</h1>
          {page === "archive" ? <ArchivePage asSidebar={asSidebar} /> : <Board asSidebar={asSidebar} />}
        </div>
        {card && <DetailPanel id={card} />}
      </main>
      <Overlays />
      <Toaster />
    </Boundary>
  );
}

function Overlays() {
  const open = useStore(overlay);
  switch (open?.kind) {
    case "palette":
      return <Palette />;
    case "help":
      return <Help />;
    case "rename":
      return <RenameDialog card={open.card} />;
    case "menu":
      return <CardMenu {...open} />;
    default:
      return null;
  }
}
