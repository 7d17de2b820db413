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
import { PAGE_NAMES } from "../navigation/route";
import { isPhone } from "../state/environment";
import { useStore } from "../state/store";
import { Banners } from "../status/Banners";
import { Boundary } from "../ui/Boundary";
import { Confirm } from "../ui/Confirm";
import { lazy } from "../ui/lazy";
import { Loading } from "../ui/Placeholder";
import { Toaster } from "../ui/Toaster";
import { Header } from "./Header";
import { overlay } from "./overlay";

const SettingsPage = lazy(async () => (await import("../settings/SettingsPage")).SettingsPage, <Loading />);
const HooksOffer = lazy(async () => (await import("../settings/HooksOffer")).HooksOffer);
const CleanupDialog = lazy(async () => (await import("../cleanup/CleanupDialog")).CleanupDialog);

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
      {page === "board" && !covered && <HooksOffer />}
      <main className="workspace" data-layout={asSidebar ? "focus" : "drawer"}>
        <div className="page" inert={covered}>
          <h1 className="visually-hidden">{PAGE_NAMES[page]}</h1>
          {page === "board" && <Board asSidebar={asSidebar} />}
          {page === "archive" && <ArchivePage asSidebar={asSidebar} />}
          {page === "settings" && <SettingsPage />}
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
    case "cleanup":
      return <CleanupDialog card={open.card} />;
    case "confirm":
      return <Confirm {...open} />;
    case "dialog":
      return open.element;
    case "menu":
      return <CardMenu {...open} />;
    default:
      return null;
  }
}
