export function run(_args: string[]): Promise<number> {
  return Promise.reject(new Error("hook is not built yet"));
}
