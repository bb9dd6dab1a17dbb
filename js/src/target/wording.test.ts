import { expect, test } from "vitest";
import type { SeekStatus, TargetStatus } from "../link/protocol";
import { atLeast, exactly, progressFacts, searchAdvice, searchFacts } from "./wording";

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

test("a search tells what is found and left, and what its proof costs", () => {
  const remaining = { about: 33, low: 2, high: 61 };
  const seek = { name: "fraud", found: 41, remaining, passed_over: 2 } as SeekStatus;
  const target = { target: 0.9, stage: "learning", left: 812 } as TargetStatus;
  expect(searchFacts(seek, target)).toEqual(["41 “fraud” found", "about 35 remain (2–61)"]);
  expect(plain(searchAdvice(seek, target))).toBe(
    "Proving 90 % takes about 800 more answers. It counts 2 skipped rows as missed.",
  );
});
