/** A mistake in what a person or program handed over. Its message is complete, so show it with no stack. */
export class InputError extends Error {
  override name = "InputError";
  readonly code = "ERR_TRIFENCE_INPUT";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
