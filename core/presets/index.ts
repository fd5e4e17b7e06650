import type { Settings } from "../policy-file/schema.ts";

/** What `extends` can name. Each loads on demand. */
export const PRESETS: Record<string, () => Promise<Settings>> = {};

/** What the check uses when there is no policy file. */
export const DEFAULT_PRESETS: string[] = [];
