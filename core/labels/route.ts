import * as z from "zod/mini";

/** The schema of one `http:` route. */
export const route = z
  .string()
  .check(z.regex(/^(?:(?:[A-Za-z]+|\*) +)?https?:\/\/\S+$/, "write a route as GET https://host/path/:name"));
