import { Banners } from "./chrome/Banners";
import { Header } from "./chrome/Header";
import { usePlayback } from "./chrome/playback";
import { Stage } from "./chrome/Stage";
import { Timeline } from "./chrome/Timeline";
import { SetupBar } from "./playground/SetupBar";
import { useView, ViewContext } from "./state/hooks";
import type { Session } from "./state/session";
import { Toolbox } from "./tools/Toolbox";

export function App({ session }: { session: Session }) {
  const { scene, ui } = session;
  if (!scene) {
    return (
      <>
        <Banners session={session} />
        {!ui.error && (
          <p class="lw-loading">
            Waiting for the kernel… If it was restarted, run this cell again.
          </p>
        )}
      </>
    );
  }
  return (
    <ViewContext.Provider value={{ session, scene, ui }}>
      <Explorer />
    </ViewContext.Provider>
  );
}

function Explorer() {
  const { session, scene } = useView();
  usePlayback();
  return (
    <>
      {scene.playground && <SetupBar setup={scene.playground} />}
      <Header />
      <Banners session={session} />
      <Stage />
      <Timeline />
      <Toolbox />
    </>
  );
}
