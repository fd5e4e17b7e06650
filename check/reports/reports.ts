// Reports render an outcome, and know no rule. `groups.ts` orders the findings, and `wording.ts` has the words that
// the reports for people share.
import type { AnyOutcome } from "../outcome.ts";
import { render as html } from "./html.ts";
import { render as json } from "./json.ts";
import { render as markdown } from "./markdown.ts";
import { render as sarif } from "./sarif.ts";
import { render as text } from "./text.ts";
import type { Timeline } from "./timelines.ts";

type Render = (outcome: AnyOutcome, extras: { colour: boolean; timelines?: Timeline[] }) => Iterable<string>;

/** A new report is one file and its name here. */
export const REPORTS = { text, json, sarif, markdown, html } as Record<
  "text" | "json" | "sarif" | "markdown" | "html",
  Render
>;
