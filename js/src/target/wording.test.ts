import { expect, test } from "vitest";
import type { TargetStatus } from "../link/protocol";
import { atLeast, exactly, progressFacts } from "./wording";

const plain = (text: string) => text.replace(/\s/g, " ");

test("a bound is never rounded up, nor a target at all", () => {
  expect([atLeast(0.95996), atLeast(0.957), exactly(0.9975)].map(plain)).toEqual([
    "95.9 %",
    "95.7 %",
    "99.75 %",
  ]);
});

test("the progress line rounds its range outwards", () => {
  const guess = { accuracy: 0.931, low: 0.908, high: 0.952 };
  const status = { target: 0.95, stage: "learning", guess, left: 143 } as TargetStatus;
  expect(plain(progressFacts(status).join(" · "))).toBe(
    "about 93 % right (90–96) · target 95 % · about 140 to go",
  );
});
