/** One approval or one session, open beside its list. Only the person's own move replaces it. */
export interface Pane {
  element: HTMLElement;
  refresh(): Promise<void>;
}
