const GOAL = 4;
const LABEL_WIDTH = 110;
const PLOT_WIDTH = 480;
const ROW_HEIGHT = 24;
const TOP = 52;

/** One bar for each workload: Tailrace's rate as a multiple of Debezium's. */
export function ratioChart(title: string, ratios: ReadonlyMap<string, number>): string {
  const widthOf = (ratio: number): number =>
    Math.round((ratio * PLOT_WIDTH) / Math.max(GOAL, ...ratios.values()));
  const bottom = TOP + ratios.size * ROW_HEIGHT;
  const bars = [...ratios]
    .sort(([, a], [, b]) => b - a)
    .map(([name, ratio], index) => {
      const y = TOP + index * ROW_HEIGHT;
      return [
        `<text x="${LABEL_WIDTH - 8}" y="${y + 14}" text-anchor="end">${escape(name)}</text>`,
        `<rect x="${LABEL_WIDTH}" y="${y}" width="${widthOf(ratio)}" height="18" fill="${ratio < GOAL ? '#9a6700' : '#0969da'}"/>`,
        `<text x="${LABEL_WIDTH + 6}" y="${y + 14}" fill="#fff">${ratio.toFixed(1)}×</text>`,
      ].join('');
    });
  const goal = LABEL_WIDTH + widthOf(GOAL);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${LABEL_WIDTH + PLOT_WIDTH + 20}" height="${bottom + 12}" font-family="sans-serif" font-size="13">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="12" y="22" font-weight="bold">${escape(title)}</text>`,
    ...bars,
    `<path d="M${goal} ${TOP - 6}V${bottom}" stroke="#000" stroke-dasharray="3"/>`,
    `<text x="${goal}" y="${TOP - 10}" text-anchor="middle">${GOAL}×</text>`,
    '</svg>\n',
  ].join('\n');
}

function escape(text: string): string {
  return text.replace(/[&<]/g, (character) => `&#${character.charCodeAt(0)};`);
}
