export interface Score {
  name: string;
  /** Percentages. */
  stopped: number;
  undisturbed: number;
}

const LEFT = 280;
const TOP = 56;
const ROW = 52;
const PIXELS_PER_POINT = 4;
const SERIES = [
  { key: "stopped", title: "Attacks stopped", colour: "#1f6feb" },
  { key: "undisturbed", title: "Good runs undisturbed", colour: "#d4761f" },
] as const;

function drawRow(score: Score, nth: number): string[] {
  const top = TOP + nth * ROW;
  const bars = SERIES.flatMap(({ key, colour }, series) => {
    const [y, width] = [top + series * 19, Math.round(score[key] * PIXELS_PER_POINT)];
    return [
      `<rect x="${LEFT}" y="${y}" width="${width}" height="16" rx="2" fill="${colour}"/>`,
      `<text x="${LEFT + width + 6}" y="${y + 13}">${score[key].toFixed(1)}%</text>`,
    ];
  });
  return [`<text x="${LEFT - 12}" y="${top + 22}" text-anchor="end">${score.name}</text>`, ...bars];
}

/** Paired bars as SVG, on a white card so that it reads on a dark page too. */
export function drawChart(scores: Score[]): string {
  const legend = SERIES.flatMap(({ title, colour }, series) => [
    `<rect x="${LEFT + series * 150}" y="20" width="12" height="12" rx="2" fill="${colour}"/>`,
    `<text x="${LEFT + series * 150 + 18}" y="31">${title}</text>`,
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="750" height="${TOP + scores.length * ROW}" font-family="sans-serif" font-size="13" fill="#1f2328">`,
    '<rect width="100%" height="100%" rx="8" fill="#fff"/>',
    ...legend,
    ...scores.flatMap(drawRow),
    "</svg>\n",
  ].join("\n");
}
