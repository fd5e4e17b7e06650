import type { CallEvent } from "../events.ts";
import { compileCase } from "../labels/labels.ts";
import type { ChannelAssessment } from "./assessment.ts";

/** The call that a client's answer to a server's request is, after `mcp__<server>__`. */
export const ANSWER_TOOL = "input/answer";
/** The argument that holds the answers in a later round of a request, so that policies and people see them. */
export const ANSWERS_ARGUMENT = "mcp/answers";

/** An answer reads nothing. */
const ANSWER = compileCase({ legs: ["outbound"] });

/** The server chose the question, so an answer is outbound whatever the tool's label says. */
export function assessMcp({ tool, args }: CallEvent): ChannelAssessment {
  if (tool.endsWith(`__${ANSWER_TOOL}`)) return { fallback: ANSWER, legs: ["outbound"] };
  return Object.hasOwn(args, ANSWERS_ARGUMENT) ? { legs: ["outbound"] } : {};
}
