/** For tests: a store joined to a kernel that the test speaks for. */

import type { Request } from "./link/client";
import type { Card, Constants, Message, Status } from "./link/protocol";
import { Store } from "./state/store";

export const card = (row: number) => ({ row, answer: null, likely: [] as number[] }) as Card;

export const status = (row: number | null, track: object = {}) =>
  ({
    version: 1,
    lead: 1,
    step: 0,
    steps: "",
    card: row === null ? null : card(row),
    selected: null,
    tracks: [{ id: 1, role: "plain", classes: [], ...track }],
  }) as unknown as Status;

export function connected() {
  const [store, sent] = [new Store(), [] as Request[]];
  let receive: (message: Partial<Message>) => void = () => {};
  const listen = (listener: typeof receive) => {
    receive = listener;
    return () => {};
  };
  const tell = (message: Partial<Message>) => receive(message);
  const confirm = ({ id }: Request, message: Partial<Message> = {}, result: unknown = null) =>
    tell({ ...message, reply: { id, result, error: null } });
  const link = { send: (request: Request) => sent.push(request), listen };
  store.join({ link, part: "view", redraw() {} });
  confirm(sent.splice(0)[0], { status: status(1), constants: {} as Constants });
  return { store, sent, tell, confirm };
}
