import type { Sample } from '../status/status.js';
import { element } from './dom.js';

/** The drawing is this large each way, and is stretched to fit; its labels are HTML, and are not. */
const SIZE = 1000;
const SHORTEST_SPAN_MS = 30_000;

interface Measure {
  readonly name: string;
  /** Ascending values for the top of the scale, each with a round half. */
  readonly tops: readonly number[];
  valueOf(sample: Sample): number | null;
  format(this: void, value: number): string;
}

interface Point {
  readonly at: number;
  readonly value: number | null;
}

/** An area chart, with a cursor that the pointer and the arrow keys move. */
export class Chart {
  private readonly area = shape('area');
  private readonly line = shape('line');
  private readonly scale = element('div', 'scale');
  private readonly times = element('div', 'times');
  private readonly reading = element('output', '');
  private readonly cursor = element('div', 'cursor', this.reading);
  private readonly canvas = element('div', 'canvas');
  private points: readonly Point[] = [];
  private from = 0;
  private span = SHORTEST_SPAN_MS;
  /** The time under the cursor. */
  private chosen: number | undefined;

  constructor(
    host: HTMLElement,
    private readonly measure: Measure,
  ) {
    const { canvas } = this;
    const svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
    svg.setAttribute('viewBox', `0 0 ${SIZE} ${SIZE}`);
    svg.setAttribute('preserveAspectRatio', 'none');
    svg.append(this.area, this.line);
    svg.ariaHidden = this.scale.ariaHidden = this.times.ariaHidden = 'true';
    canvas.append(svg, this.cursor);
    canvas.tabIndex = 0;
    canvas.role = 'group';
    host.append(this.scale, canvas, this.times);

    canvas.addEventListener('pointermove', ({ clientX }) => {
      const { left, width } = canvas.getBoundingClientRect();
      this.choose(this.from + ((clientX - left) / width) * this.span);
    });
    canvas.addEventListener('pointerleave', () => this.choose(undefined));
    canvas.addEventListener('blur', () => this.choose(undefined));
    canvas.addEventListener('focus', () => this.choose(this.chosen ?? this.points.at(-1)?.at));
    canvas.addEventListener('keydown', (event) => this.step(event));
    this.choose(undefined);
  }

  show(samples: readonly Sample[], now: number): void {
    const { name, tops, format } = this.measure;
    this.points = samples.map((sample) => ({ at: sample.at, value: this.measure.valueOf(sample) }));
    const end = samples.at(-1)?.at ?? now;
    this.span = Math.max(end - (samples[0]?.at ?? now), SHORTEST_SPAN_MS);
    this.from = end - this.span;
    const peak = Math.max(0, ...this.points.map(({ value }) => value ?? 0));
    const top = tops.find((candidate) => candidate >= peak) ?? peak;

    const runs = this.runs(top);
    this.line.setAttribute('d', runs.map((run) => `M${run.join('L')}h0`).join(''));
    const areaOf = (run: number[][]) => `M${run[0]![0]},${SIZE}L${run.join('L')}V${SIZE}Z`;
    this.area.setAttribute('d', runs.map(areaOf).join(''));
    const label = (text: string) => element('span', '', text);
    this.scale.replaceChildren(...[top, top / 2, 0].map((value) => label(format(value))));
    this.times.replaceChildren(
      ...[0, 0.5, 1].map((share) => label(clock(this.from + share * this.span))),
    );
    this.canvas.ariaLabel = `${name} since ${clock(this.from)}, at most ${format(peak)}. The arrow keys read its values.`;
    this.choose(this.chosen);
  }

  /** Coordinates. A value that is not known leaves a gap. */
  private runs(top: number): number[][][] {
    const runs: number[][][] = [[]];
    for (const { at, value } of this.points) {
      if (value === null) runs.push([]);
      else runs.at(-1)!.push([this.shareOf(at), 1 - value / top].map((n) => Math.round(n * SIZE)));
    }
    return runs.filter((run) => run.length > 0);
  }

  private shareOf(at: number): number {
    return (at - this.from) / this.span;
  }

  private step(event: KeyboardEvent): void {
    const { points } = this;
    const at = points.findIndex((point) => point.at === this.chosen);
    const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: points.length - 1 };
    const to = (moves as Record<string, number>)[event.key];
    if (to === undefined) return;
    event.preventDefault();
    this.choose(points[to]?.at ?? this.chosen);
  }

  private choose(time: number | undefined): void {
    const distance = ({ at }: Point): number => Math.abs(at - time!);
    const [point] =
      time === undefined ? [] : this.points.toSorted((a, b) => distance(a) - distance(b));
    this.chosen = point?.at;
    this.cursor.hidden = !point;
    if (!point) return;
    const share = this.shareOf(point.at);
    this.cursor.style.left = `${share * 100}%`;
    this.cursor.classList.toggle('late', share > 0.5);
    const value = point.value === null ? 'not known' : this.measure.format(point.value);
    const text = `${value} at ${clock(point.at)}`;
    if (this.reading.value !== text) this.reading.value = text;
  }
}

export function clock(at: number): string {
  return new Date(at).toTimeString().slice(0, 8);
}

function shape(className: string): SVGPathElement {
  const path = document.createElementNS('http://www.w3.org/2000/svg', 'path');
  path.classList.add(className);
  return path;
}
