// scripts/build-console.js writes built.js from the browser folder.
export const SCRIPT: string;
export const STYLE: string;
