export function run(_args: string[]): Promise<number> {
  return Promise.reject(new Error("lint is not built yet"));
}
