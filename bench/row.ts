/** One figure of Trifence's beside a baseline's, both measured in the same run. Lower is better for each. */
export interface Row {
  what: string;
  ours: number;
  beside: string;
  theirs: number;
  unit: string;
  /** The most that `ours / theirs` should be. */
  target?: number;
}
