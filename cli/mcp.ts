export function run(_args: string[]): Promise<number> {
  return Promise.reject(new Error("mcp is not built yet"));
}
