import { Traceback } from "../controls";
import type { Progress, TrackStatus } from "../link/protocol";
import { useWidget } from "../state/hooks";

/** What a map says of itself: its caption, and whether it is catching up or has failed. */
export function MapState({ track, caption }: { track: TrackStatus; caption: string }) {
  const { store, status, layout } = useWidget();
  const resume = () => store.change("resume", {});
  if (track.failure) {
    return (
      <div class="lw-failure" role="alert">
        <b>{track.title} failed. Every answer is kept.</b>
        <Traceback failure={track.failure} />
        <p>
          Choose another strategy, or{" "}
          <button type="button" class="lw-link" onClick={resume}>
            try again
          </button>
          .
        </p>
      </div>
    );
  }
  const first = track === status.tracks[0];
  return (
    <>
      {track.behind && (
        <div class="lw-badge lw-behind" role="status" data-stopped={status.stopped}>
          {status.stopped ? (
            <>
              interrupted
              <button type="button" class="lw-link" onClick={resume}>
                go on
              </button>
            </>
          ) : status.progress ? (
            <Bar progress={status.progress} />
          ) : (
            "catching up…"
          )}
        </div>
      )}
      <div class="lw-map-foot">
        {caption && <p class="lw-badge lw-caption">{caption}</p>}
        {first && layout.kind !== "given" && (
          <div
            class="lw-badge"
            title="Labels spread in the data's own space. This picture only projects it."
          >
            <b>{layout.kind}</b>
            {status.layout_progress && (
              <>
                <Bar progress={status.layout_progress} />
                <button
                  type="button"
                  class="lw-link"
                  onClick={() => store.change("cancel_layout", {})}
                >
                  cancel
                </button>
              </>
            )}
          </div>
        )}
      </div>
    </>
  );
}

function Bar({ progress: { text, share } }: { progress: Progress }) {
  return (
    <>
      <span class="lw-name">{text}</span>
      {share === null ? <progress key="unknown" /> : <progress value={share} />}
    </>
  );
}
