/** For tests: a keyboard, and a small kernel that is as slow as the test likes. Needs fake timers. */

import { vi } from "vitest";
import type { Request } from "../link/client";
import type { Card, ClassInfo, Constants, Message, Status } from "../link/protocol";
import { unpackMask } from "../link/wire";
import { Store } from "../state/store";
import { status } from "../testing";

type Step = { rows: number[]; label: string | null };

export class Kernel {
  readonly store = new Store();
  /** This person's answers, and their skips, which have no label. */
  readonly log: Step[] = [];
  /** The answers and skips that the page has sent and not undone, by the names that it showed. */
  readonly sent: string[] = [];
  readonly remarks: string[] = [];
  restart = () => {};
  private readonly others = new Set<number>();
  private held: number | null = null;
  private selection: Uint32Array = new Uint32Array();
  private free = 0;
  private receive: (message: Partial<Message>) => void = () => {};

  constructor(
    public names: string[],
    public lag: () => number = () => 20,
  ) {
    const send = (request: Request) => {
      this.note(request);
      this.free = Math.max(this.free, performance.now()) + this.lag();
      setTimeout(() => this.handle(request), this.free - performance.now());
    };
    const listen = (receive: typeof this.receive, onGone = () => {}) => {
      [this.receive, this.restart] = [receive, onGone];
      return () => {};
    };
    const remark = this.store.remark.bind(this.store);
    this.store.remark = (text) => {
      this.remarks.push(text);
      remark(text);
    };
    this.store.join({ link: { send, listen }, part: "view", redraw() {} });
    this.settle();
  }

  /** Such as "0 billing". */
  get answers(): string[] {
    return this.log.map(({ rows, label }) => `${rows} ${label}`);
  }

  /** As typing/keys.ts does in the labelling view. "\n" is Enter, and "\t" skips. */
  press(key: string): void {
    const [{ typing, card }, at] = [this.store, performance.now()];
    if (key === "\t") typing.skip(at);
    else if (typing.refusesStray(key === "\n" ? "Enter" : key, at)) return;
    else if (key === "\n") typing.enter(at, card?.likely[0]);
    else if (!typing.digit(key, at)) typing.edit(typing.text + key, at);
  }

  type(keys: string, gap = 100): void {
    for (const key of keys) {
      this.press(key);
      vi.advanceTimersByTime(gap);
    }
  }

  settle(): void {
    vi.advanceTimersByTime(Math.max(this.free - performance.now(), 0) + 3000);
  }

  colleagueAnswersTheCard(): void {
    this.others.add(this.open()[0]);
    this.tell();
  }

  tell(more: Partial<Message> = {}): void {
    const [row, ...next] = this.open();
    const classes = this.names.map((name, id) => ({ id, name }) as ClassInfo);
    const cardOf = (row: number) => ({ row, answer: null, likely: [row % 2] }) as Card;
    this.receive({
      constants: {} as Constants,
      status: { ...status(row, { classes }), card: cardOf(row) } as Status,
      selection: this.selection,
      ...more,
    });
    this.receive({ upcoming: { row, exact: [], fallback: next.map(cardOf), patience: 110 } });
  }

  private note({ action, args }: Request): void {
    if (action === "undo" || action === "take_back") this.sent.pop();
    if (action === "skip") this.sent.push(`${args.row} null`);
    if (action !== "answer") return;
    const [[row, choice]] = args.answers;
    this.sent.push(`${row} ${this.store.classes.find(({ id }) => id === choice)?.name ?? choice}`);
  }

  private open(): number[] {
    const taken = new Set([...this.others, ...this.log.flatMap(({ rows }) => rows)]);
    const rows = [this.held ?? 0, ...Array(taken.size + 4).keys()];
    return [...new Set(rows)].filter((row) => !taken.has(row)).slice(0, 4);
  }

  private record(rows: number[], choice: number | string | null): void {
    const label = typeof choice === "number" ? this.names[choice] : choice;
    if (label !== null && !this.names.includes(label)) this.names.push(label);
    this.log.push({ rows, label });
  }

  private handle({ id, action, args }: Request): void {
    if (action === "answer") this.record([args.answers[0][0]], args.answers[0][1]);
    if (action === "skip") this.record([args.row], null);
    if (action === "answer" || action === "skip") this.held = args.shown_next ?? null;
    if (action === "hold") this.held = args.row;
    if (action === "undo" || action === "take_back") this.held = this.log.pop()?.rows[0] ?? null;
    if (action === "select_rows") this.selection = unpackMask(args.mask);
    if (action === "answer_selection") {
      this.record([...this.selection], args.choice);
      this.selection = new Uint32Array();
    }
    this.tell({ reply: { id, result: null, error: null } });
  }
}
