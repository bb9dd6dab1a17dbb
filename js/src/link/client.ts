/** Pairs requests with their replies, and notices when the kernel has gone quiet. */

import type { Frame, Link, Message } from "./types";

// A receipt comes at once; the work itself can take a while.
const PATIENCE_MILLISECONDS = { receipt: 3000, result: 30_000 };

export interface Listener {
  onFrame(frame: Frame): void;
  onStale(): void;
  onSilence(silent: boolean): void;
}

export class Client {
  readonly close: () => void;
  // Every view of a widget hears every reply, so ids must differ between views and pages.
  private readonly prefix = Math.random().toString(36).slice(2);
  private count = 0;
  private readonly waiting = new Map<string, (reply: Message) => void>();
  private silence: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly link: Link,
    private readonly listener: Listener,
  ) {
    this.close = link.listen((message) => this.receive(message));
  }

  request(action: string, args: object, stamp?: string): Promise<Message> {
    const id = `${this.prefix}-${this.count++}`;
    // A kernel that is at work on an earlier request can't confirm this one yet.
    if (this.waiting.size === 0) this.expect("receipt");
    return new Promise((resolve) => {
      this.waiting.set(id, resolve);
      try {
        this.link.send({ id, action, args, stamp });
      } catch {
        this.listener.onSilence(true);
      }
    });
  }

  private expect(what: keyof typeof PATIENCE_MILLISECONDS): void {
    clearTimeout(this.silence);
    this.silence = setTimeout(() => this.listener.onSilence(true), PATIENCE_MILLISECONDS[what]);
  }

  private receive(message: Message): void {
    clearTimeout(this.silence);
    this.listener.onSilence(false);
    if (message.frame) this.listener.onFrame(message.frame);
    if (message.stale) this.listener.onStale();
    if (message.id !== undefined && this.waiting.has(message.id)) this.settle(message);
    if (this.waiting.size > 0) this.expect(message.received ? "result" : "receipt");
  }

  /** The kernel answers in order, so an earlier request that is still waiting was lost. */
  private settle(reply: Message): void {
    for (const [id, resolve] of this.waiting) {
      this.waiting.delete(id);
      resolve(id === reply.id ? reply : { error: "A request to the kernel was lost." });
      if (id === reply.id) break;
    }
  }
}
