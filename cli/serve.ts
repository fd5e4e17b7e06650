export function run(_args: string[]): Promise<number> {
  return Promise.reject(new Error("serve is not built yet"));
}
