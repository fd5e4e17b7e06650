export function run(_args: string[]): Promise<number> {
  return Promise.reject(new Error("init is not built yet"));
}
