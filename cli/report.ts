import { oneOf } from "../check/options.ts";
import type { AnyOutcome } from "../check/outcome.ts";
import { REPORTS } from "../check/reports/reports.ts";
import type { Timeline } from "../check/reports/timelines.ts";
import { describeNoInput, formatRemark } from "../check/reports/wording.ts";
import { foundNoInput } from "../check/status.ts";
import { print } from "./print.ts";
import { wantsColour } from "./terminal.ts";

export type Format = keyof typeof REPORTS;

export const FORMATS = Object.keys(REPORTS) as Format[];

export function parseFormat(given: string): Format {
  return oneOf("--format", given, FORMATS);
}

export async function printReport(outcome: AnyOutcome, format: Format, timelines?: Timeline[]): Promise<void> {
  await print(REPORTS[format](outcome, { colour: wantsColour(), timelines }));
  // A report in a file or a pipe would leave a person with a status and no cause.
  if ((outcome.errors.length === 0 && !foundNoInput(outcome)) || (format === "text" && process.stdout.isTTY)) return;
  const causes = outcome.errors.length > 0 ? outcome.errors.map(formatRemark) : [describeNoInput(outcome)];
  for (const cause of causes) console.error(`trifence: ${cause}`);
}
