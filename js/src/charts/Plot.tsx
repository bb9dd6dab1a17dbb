import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Chart, Theme } from "../link/types";
import { useView, useWidth } from "../state/hooks";
import { loadPlotly, type Plotly } from "./plotly";

const COLOURS = {
  light: { text: "#55555f", grid: "#ececf0", ink: "#17171c" },
  dark: { text: "#b0b0ba", grid: "#303038", ink: "#f4f4f7" },
};
const CONFIG = { displayModeBar: false };
const HEIGHT = 150;
// Plotly takes longer than the map, so the map goes first and quick changes merge.
const SETTLE_MILLISECONDS = 90;

interface PlotProps {
  chart: Chart;
  /** Where to draw a vertical line. */
  cursor: number | null;
  onStep?(step: number): void;
  children?: ComponentChildren;
}

export function Plot({ chart, cursor, onStep, children }: PlotProps) {
  const { session, ui } = useView();
  const holder = useRef<HTMLDivElement>(null);
  const [plotly, setPlotly] = useState<Plotly>();
  const width = useWidth(holder);

  useEffect(() => {
    const element = holder.current;
    return () => {
      if (element) plotly?.purge(element);
    };
  }, [plotly]);

  useEffect(() => {
    if (!plotly) {
      loadPlotly(session).then(
        (library) => setPlotly(() => library),
        (error) => session.set({ error: `The charts could not load. ${error}` }),
      );
      return;
    }
    const timer = setTimeout(
      async () => {
        if (!holder.current || !width) return;
        const layout = { ...themed(chart, ui.theme, cursor), width, height: HEIGHT };
        const plot = await plotly.react(holder.current, chart.figure.data, layout, CONFIG);
        plot.removeAllListeners("plotly_click");
        plot.on("plotly_click", ({ points }) => {
          const steps = points.flatMap((point) => point.customdata ?? []);
          if (steps.length) onStep?.(steps[0]);
        });
      },
      ui.playing ? 0 : SETTLE_MILLISECONDS,
    );
    return () => clearTimeout(timer);
  }, [plotly, chart, cursor, width, ui.theme]);

  return (
    <figure class="lw-chart" data-name={chart.name} data-wide={!!chart.figure.layout.showlegend}>
      <figcaption>
        <span class="lw-name">{chart.title}</span>
        {children}
      </figcaption>
      <div ref={holder} class="lw-plot" style={{ height: `${HEIGHT}px` }} />
      {chart.note && <p class="lw-hint">{chart.note}</p>}
    </figure>
  );
}

function themed({ figure: { layout } }: Chart, theme: Theme, cursor: number | null): object {
  const { text, grid, ink } = COLOURS[theme];
  const axis = { gridcolor: grid, zerolinecolor: grid, fixedrange: true, ticklabelstandoff: 3 };
  const line = { color: ink, width: 1.5 };
  const mark = { type: "line", yref: "paper", x0: cursor, x1: cursor, y0: 0, y1: 1, line };
  return {
    ...layout,
    xaxis: { ...layout.xaxis, ...axis },
    yaxis: { ...layout.yaxis, ...axis },
    shapes: [...(layout.shapes ?? []), ...(cursor === null ? [] : [mark])],
    margin: { l: 46, r: 8, t: 6, b: 34 },
    font: { color: text, size: 11, family: "system-ui, sans-serif" },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
  };
}
