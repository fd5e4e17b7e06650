const WATCHED_MS = 2000;
/** Each poll is a request that the operator pays for, so a page that nobody looks at asks less often. */
const UNWATCHED_MS = 15_000;
const IDLE_AFTER_MS = 300_000;

/** Runs `work` again and again, never twice at once. Gives a function that runs it as soon as it can. */
export function poll(work: () => Promise<void>): () => void {
  let timer: number | undefined;
  let [running, wanted] = [false, false];
  let lastInput = Date.now();
  const isIdle = (): boolean => Date.now() - lastInput > IDLE_AFTER_MS;

  function run(): void {
    wanted = running;
    if (running) return;
    running = true;
    clearTimeout(timer);
    void work().finally(() => {
      running = false;
      timer = setTimeout(run, wanted ? 0 : document.hidden || isIdle() ? UNWATCHED_MS : WATCHED_MS);
    });
  }

  for (const input of ["pointermove", "pointerdown", "keydown", "visibilitychange"]) {
    document.addEventListener(input, () => {
      if (isIdle() || input === "visibilitychange") run();
      lastInput = Date.now();
    });
  }
  return run;
}
