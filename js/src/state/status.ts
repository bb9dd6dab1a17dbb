/** Facts that follow from the kernel's status. */

import type { ClassInfo, Status, TrackStatus } from "../link/protocol";

export const leadOf = (status: Status): TrackStatus =>
  status.tracks.find(({ id }) => id === status.lead) ?? status.tracks[0];

export const inPast = (status: Status): boolean => status.step < status.steps.length;

export const inGame = (status: Status): boolean => leadOf(status).role === "player";

export const inAudit = (status: Status): boolean => status.blind && !!status.audits.at(-1)?.pending;

export const canPlay = (status: Status): boolean =>
  !inAudit(status) && (status.replay || inPast(status) || (status.has_truth && !inGame(status)));

export const canAnswer = (status: Status): boolean =>
  !status.replay && !inGame(status) && (!inPast(status) || status.past_branches);

/** The true borders would give away where the hidden pocket is. */
export const startsBordered = (status: Status): boolean => status.playground?.preset !== "pocket";

export const classOf = (track: TrackStatus, id: number | null): ClassInfo | undefined =>
  track.classes.find((info) => info.id === id);

/** With several maps, each has a letter by which controls name it. */
export const letterOf = (status: Status, track: TrackStatus): string =>
  status.tracks.length > 1 ? "ABCD"[status.tracks.indexOf(track)] : "";

export const titleOf = (track: TrackStatus): string =>
  track.role === "branch" ? `Branch: ${track.title}` : track.title;

/** Changes whenever a lookup could give another result. */
export const revisionOf = (status: Status): string =>
  [status.version, status.step, ...status.tracks.map((track) => track.revision)].join();
