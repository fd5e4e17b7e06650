export function run(_args: string[]): Promise<number> {
  return Promise.reject(new Error("demo is not built yet"));
}
