/** Pairs requests with their replies, and notices when the kernel has gone quiet. */

import type { Changes, Lookups, Message, Reply } from "./protocol";

export type Request = {
  [Name in keyof (Changes & Lookups)]: {
    id: string;
    action: Name;
    args: (Changes & Lookups)[Name]["args"];
  };
}[keyof (Changes & Lookups)];

/** The way to a kernel, or to whatever stands in for one. */
export interface Link {
  send(request: Request): void;
  /** `onGone` is called when the host says that the kernel has restarted, or is out of reach. */
  listen(receive: (message: Partial<Message>) => void, onGone?: () => void): () => void;
}

export interface Listener {
  onMessage(message: Partial<Message>): void;
  onSilence(silent: boolean): void;
  onGone(): void;
}

interface Waiting {
  settle(reply: Reply): void;
  /** The kernel replies to changes in order, and to lookups as it gets to them. */
  ordered: boolean;
  received: boolean;
}

export const SILENCE_MILLISECONDS = 4000;
const LOST = "The kernel never confirmed that. Check that it was recorded.";

export class Client {
  // Every page hears every reply, so ids must differ between pages.
  private readonly prefix = Math.random().toString(36).slice(2);
  private count = 0;
  private readonly waiting = new Map<string, Waiting>();
  private silence: ReturnType<typeof setTimeout> | undefined;
  private link: Link | null = null;
  private stopListening = () => {};

  constructor(private readonly listener: Listener) {}

  /** Replies that were due on the old link will never be heard. */
  connect(link: Link | null): void {
    this.stopListening();
    for (const id of [...this.waiting.keys()]) this.settle({ id, result: null, error: null });
    this.watch();
    this.link = link;
    this.stopListening =
      link?.listen((message) => this.receive(message), this.listener.onGone) ?? (() => {});
  }

  /** `settle` runs before the next message is read, so that no state is seen half changed. */
  request(action: string, args: object, ordered: boolean, settle: Waiting["settle"]): void {
    const id = `${this.prefix}-${this.count++}`;
    this.waiting.set(id, { settle, ordered, received: false });
    if (this.silence === undefined) this.watch();
    try {
      this.link?.send({ id, action, args } as Request);
    } catch {
      this.listener.onSilence(true);
    }
  }

  private receive(message: Partial<Message>): void {
    this.listener.onSilence(false);
    this.listener.onMessage(message);
    const acknowledged = this.waiting.get(message.received ?? "");
    if (acknowledged) acknowledged.received = true;
    const { reply } = message;
    if (reply && this.waiting.get(reply.id)?.ordered) {
      for (const [id, { ordered }] of this.waiting) {
        if (id === reply.id) break;
        if (ordered) this.settle({ id, result: null, error: LOST });
      }
    }
    if (reply) this.settle(reply);
    this.watch();
  }

  private settle(reply: Reply): void {
    const waiting = this.waiting.get(reply.id);
    this.waiting.delete(reply.id);
    waiting?.settle(reply);
  }

  private watch(): void {
    clearTimeout(this.silence);
    const due = [...this.waiting.values()].some(({ received }) => !received);
    this.silence = due
      ? setTimeout(() => this.listener.onSilence(true), SILENCE_MILLISECONDS)
      : undefined;
  }
}
