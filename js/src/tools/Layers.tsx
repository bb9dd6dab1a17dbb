import { useWidget } from "../state/hooks";

export function Layers() {
  const { store, status, shared, shows } = useWidget();
  const replaced = !!(shared.stage ?? shared.trial);
  return (
    <>
      {status.tracks.length > 1 && <p class="lw-hint">A layer colours every map.</p>}
      <div class="lw-layers">
        {status.layers
          .filter((layer) => shows("truth") || !layer.needs_truth)
          .map(({ name, title }) => (
            <button
              type="button"
              key={name}
              aria-pressed={name === status.layer && !replaced}
              onClick={() => {
                store.set({ stage: null, trial: null });
                store.steer("set_layer", { layer: name });
              }}
            >
              <span class="lw-name">{title}</span>
              <code>{name}</code>
            </button>
          ))}
      </div>
      <p class="lw-hint">
        Paint your own with <code>session.add_layer(name, values)</code>.
      </p>
    </>
  );
}
