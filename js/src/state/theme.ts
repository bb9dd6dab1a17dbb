import type { Constants, Theme } from "../link/types";

/** JupyterLab says which theme it has. Elsewhere, go by the first background behind the widget. */
function themeAround(element: Element): Theme {
  const light = document.body.dataset.jpThemeLight;
  if (light) return light === "true" ? "light" : "dark";
  for (let node: Node | null = element; node; node = node.parentNode ?? (node as ShadowRoot).host) {
    if (!(node instanceof Element)) continue;
    const colour = getComputedStyle(node).backgroundColor;
    const [red, green, blue, alpha = 1] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
    if (colour.startsWith("rgb") && alpha > 0.5) return red + green + blue > 384 ? "light" : "dark";
  }
  return "light";
}

export function watchTheme(element: Element, apply: (theme: Theme) => void): () => void {
  const check = () => apply(themeAround(element));
  const observer = new MutationObserver(check);
  for (const node of [document.documentElement, document.body]) {
    observer.observe(node, { attributeFilter: ["class", "data-jp-theme-light", "data-theme"] });
  }
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  scheme.addEventListener("change", check);
  check();
  // The element may join the page only after it is rendered.
  const attached = requestAnimationFrame(check);
  return () => {
    observer.disconnect();
    scheme.removeEventListener("change", check);
    cancelAnimationFrame(attached);
  };
}

/** A place on a slot's ramp, from 0 to 1, as a CSS colour. The default is the class's own colour. */
export function colour(constants: Constants, theme: Theme, slot: number, place = 2 / 3): string {
  const at = 3 * (slot * constants.levels + Math.round(place * (constants.levels - 1)));
  return `rgb(${constants.palette[theme].subarray(at, at + 3).join(",")})`;
}
