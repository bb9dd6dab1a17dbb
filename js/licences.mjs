/** Copies the licences of the packages in the bundle to its side, as those licences require. */

import { readdirSync, readFileSync, writeFileSync } from "node:fs";

const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
const notices = Object.entries(packages)
  .filter(([folder, { dev, optional }]) => folder && !dev && !optional)
  .map(([folder, { version }]) => {
    const [file] = readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .sort();
    const text = readFileSync(`${folder}/${file}`, "utf8").trim();
    return `== ${folder.replace("node_modules/", "")} ${version}\n\n${text}\n`;
  });
writeFileSync("../laal_widgets/static/licences.txt", notices.join("\n"));
