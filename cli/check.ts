export function run(_args: string[]): Promise<number> {
  return Promise.reject(new Error("check is not built yet"));
}
