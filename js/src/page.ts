/** An exported page: replays and live widgets, with their captions and links. No kernel sends it. */

import type { Link } from "./link/client";
import type { Caption, Exhibit, Status } from "./link/protocol";
import { recordingLink } from "./link/recording";
import { unpack } from "./link/wire";
import { LiveLink } from "./live/link";
import type { mount } from "./mount";
import "./styles/page.css";

/** As laal_widgets/widgets/pages.py writes it. */
interface Payload {
  content: unknown;
  buffers: string[];
  places: number[];
  prints: string[];
  style: string;
}

// Safari refuses a page that rewrites its address more often.
const ADDRESS_MILLISECONDS = 400;

export { LiveLink };

export function exhibitsOf({ content, buffers, places }: Payload): Exhibit[] {
  const bytes = buffers.map((text) => {
    const letters = atob(text);
    return new Uint8Array(letters.length).map((_, place) => letters.charCodeAt(place));
  });
  return unpack(
    content,
    places.map((place) => bytes[place]),
  ) as Exhibit[];
}

export function start(show: typeof mount, payload: Payload): void {
  const slots = document.querySelectorAll<HTMLElement>(".exhibit");
  exhibitsOf(payload).forEach(({ recording, live, captions }, place) => {
    const slot = slots[place];
    slot.replaceChildren();
    const watchers = captions.length ? [captioner(slot, captions)] : [];
    const host = add(slot, "div");
    const link = live ? new LiveLink(live) : recording && recordingLink(recording);
    const options = (live ?? recording)?.options;
    if (!link || !options) return;
    if (link instanceof LiveLink) {
      watchers.push(sharer(slot, link, `run${place ? place + 1 : ""}`, payload.prints[place]));
    }
    show(host, watched(link, watchers), { ...options, session: `${place}` }, payload.style);
  });
  if (slots.length === 1)
    slots[0].querySelector<HTMLElement>(".laal-widgets")?.focus({ preventScroll: true });
}

function add<Tag extends keyof HTMLElementTagNameMap>(parent: Element, tag: Tag, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text }));
}

function watched(link: Link, watchers: ((status: Status) => void)[]): Link {
  return {
    send: (request) => link.send(request),
    listen: (receive) =>
      link.listen((message) => {
        receive(message);
        for (const watcher of watchers) if (message.status) watcher(message.status);
      }),
  };
}

/** A caption shows from its step until the next one's. All take up room, so that nothing jumps. */
function captioner(slot: HTMLElement, captions: Caption[]): (status: Status) => void {
  const box = Object.assign(add(slot, "div"), { className: "captions", ariaLive: "polite" });
  const lines = captions.map(({ step, text }) => {
    const line = add(box, "p");
    line.append(add(line, "b", `Step ${step}`), " ", text);
    return line;
  });
  return (status) => {
    const shown = captions.findLastIndex(({ step }) => step <= status.step);
    lines.forEach((line, place) => {
      line.style.visibility = place === shown ? "visible" : "hidden";
    });
  };
}

/** Keeps the run in the page's address, so that a link or a reload brings it back. */
function sharer(slot: HTMLElement, link: LiveLink, name: string, print: string): () => void {
  const foot = add(slot, "footer");
  const said = Object.assign(add(foot, "span"), { role: "status" });
  const isMine = (part: string) => part.startsWith(`${name}=`);
  const parts = () => location.hash.slice(1).split("&").filter(Boolean);
  let written: string | undefined;
  let due = false;

  function read() {
    const part = parts().find(isMine);
    if (part === written) return;
    written = part;
    const [from, ...moves] = new URLSearchParams(part).get(name)?.split(",") ?? [print];
    link.open(from === print ? moves.join() : null);
  }

  function write(): string {
    read(); // "hashchange" comes late, and a link that was just opened mustn't be overwritten
    const { text } = link;
    due = false;
    const mine = text ? [`${name}=${print},${text}`] : [];
    const address = new URL(location.href);
    address.hash = [...parts().filter((part) => !isMine(part)), ...mine].join("&");
    if (address.href !== location.href) history.replaceState(null, "", address);
    written = parts().find(isMine);
    return address.href;
  }

  add(foot, "button", "Copy a link to this run").onclick = async () => {
    try {
      await navigator.clipboard.writeText(write());
      said.textContent = "Copied.";
    } catch {
      write();
      said.textContent = "Copy it from the address bar.";
    }
    if (link.text === null) said.textContent = "This run is too long for a link.";
  };
  add(foot, "button", "Start again").onclick = () => {
    write();
    history.pushState(null, "", location.href); // Back then brings the run back
    link.open("");
  };
  addEventListener("hashchange", read);
  read();
  return () => {
    said.textContent = "";
    if (!due) setTimeout(write, ADDRESS_MILLISECONDS);
    due = true;
  };
}
