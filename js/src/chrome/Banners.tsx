import { useState } from "preact/hooks";
import type { Session } from "../state/session";
import { IconButton } from "./controls";

const SILENT =
  "Disconnected: the kernel isn't answering, and nothing more is recorded until it does. " +
  "It may only be busy. If it was restarted, run this cell again.";

/** Errors and notices. It takes the session, since it must work before there is a scene. */
export function Banners({ session }: { session: Session }) {
  const { scene, ui } = session;
  const [dismissed, setDismissed] = useState<string[]>([]);
  const standing = [scene?.notice, scene?.layout.failure].filter(
    (text): text is string => !!text && !dismissed.includes(text),
  );
  return (
    <>
      {ui.silent && scene && <Banner alert text={SILENT} />}
      {ui.error && <Banner alert text={ui.error} onClose={() => session.set({ error: null })} />}
      {ui.note && <Banner text={ui.note} onClose={() => session.set({ note: null })} />}
      {standing.map((text) => (
        <Banner key={text} text={text} onClose={() => setDismissed([...dismissed, text])} />
      ))}
    </>
  );
}

function Banner({ text, alert, onClose }: { text: string; alert?: boolean; onClose?(): void }) {
  return (
    <div class="lw-banner" role={alert ? "alert" : "status"}>
      <span>{text}</span>
      {onClose && <IconButton icon="close" label="Dismiss" onClick={onClose} />}
    </div>
  );
}
