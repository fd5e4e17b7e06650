/** The keys of a label that say which arguments are shell commands or file paths. */
export const workspaceLabelKeys = {};

/** The top-level keys of the policy file that label commands and files. */
export const workspaceFileKeys = {};

export type WorkspaceLabel = object;

export type WorkspaceSettings = object;
