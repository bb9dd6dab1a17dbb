/** Play is a loop in the browser, so pausing is instant and closing the page ends it. */

import { useEffect } from "preact/hooks";
import { useView } from "../state/hooks";
import { inPast, leadOf, type Scene, shows } from "../state/scene";
import type { Session } from "../state/session";

export function canPlay(scene: Scene): boolean {
  if (!shows(scene, "play") || scene.blind) return false;
  if (scene.replay || inPast(scene)) return true;
  return scene.hasTruth && leadOf(scene).role !== "player";
}

/** One step on: through the past, and in the present by the simulated oracle. False at the end. */
export async function stepForward(session: Session): Promise<boolean> {
  const { scene } = session;
  if (!scene || !canPlay(scene)) return false;
  if (!inPast(scene)) return !scene.replay && (await session.commit("simulate"))?.result !== false;
  await session.ask("seek", { step: scene.step + 1 });
  // Replaying the past stops at the present, rather than run on into new answers.
  return scene.step + 1 < scene.phases.length;
}

export function usePlayback(): void {
  const { session, ui } = useView();
  useEffect(() => {
    let playing = ui.playing;
    async function play() {
      if (session.scene?.replay && !inPast(session.scene)) await session.ask("seek", { step: 0 });
      while (playing) {
        const began = performance.now();
        if (!(await stepForward(session))) session.set({ playing: false });
        const rest = Math.max(session.ui.pace - (performance.now() - began), 16);
        await new Promise((resume) => setTimeout(resume, rest));
      }
    }
    if (playing) {
      session.deselect();
      play();
    }
    return () => {
      playing = false;
    };
  }, [ui.playing]);
}
