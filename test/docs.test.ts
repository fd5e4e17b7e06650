import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { loadPolicyFile } from "../core/index.ts";

const read = (path) => readFileSync(path, "utf8");
const pages = globSync(["*.md", "docs/*.md", "examples/**/*.md"]);
const isWorkflow = (yaml) => /^\s*(?:- )?(?:uses|jobs|steps):/m.test(yaml);

const snippets = pages.flatMap((page) =>
  [...read(page).matchAll(/^ *```yaml\n([^]*?)^ *```/gm)]
    .map(([, yaml], nth) => ({ name: `${page}, snippet ${nth + 1}`, yaml }))
    .filter(({ yaml }) => !isWorkflow(yaml)),
);

test.each(snippets)("the policy in $name loads", async ({ name, yaml }) => {
  const file = await loadPolicyFile(name, () => yaml);
  expect(file.policies.all.length).toBeGreaterThan(0);
});

function anchorsOf(page) {
  return [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );
}

test.each(pages)("every link in %s leads somewhere", (page) => {
  const prose = read(page).replaceAll(/^```[^]*?^```|`[^`\n]*`/gm, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
