import type { Constants } from "../link/protocol";

export type Theme = "light" | "dark";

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

export function shadeColour(constants: Constants, theme: Theme, shade: number): string {
  return `rgb(${constants[theme].subarray(3 * shade, 3 * shade + 3).join(",")})`;
}

/** A class's colour at full strength. */
export function classColour(constants: Constants, theme: Theme, id: number): string {
  return shadeColour(constants, theme, ((id % constants.class_slots) + 1) * constants.levels - 1);
}
