export function run(_args: string[]): Promise<number> {
  return Promise.reject(new Error("approvals is not built yet"));
}
