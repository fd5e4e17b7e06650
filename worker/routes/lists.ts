import { InputError } from "../../core/index.ts";
import { Problem } from "../problem.ts";

/** A field of the query that holds a whole number. */
export function countIn(request: Request, field: string): number | undefined {
  const value = new URL(request.url).searchParams.get(field);
  if (value === null) return undefined;
  if (!/^\d{1,10}$/.test(value)) throw new InputError(`"${field}" must be a whole number.`);
  return Number(value);
}

/** The directory can still list what retention has just deleted. */
export async function unlessGone<T>(lookup: Promise<T>): Promise<T | undefined> {
  try {
    return await lookup;
  } catch (error) {
    if (error instanceof Problem && error.status === 404) return undefined;
    throw error;
  }
}
