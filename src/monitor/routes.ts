import { type Check, type Health, healthReply } from './health.js';
import type { Monitor } from './monitor.js';
import { jsonReply, type Route } from './route.js';

export const STATUS_PATH = '/q/status';

const PAGE_FILES = [
  'page/icon.svg',
  ...['base', 'overview', 'lists', 'widths'].map((name) => `page/${name}.css`),
  ...['main', 'chart', 'dom', 'overview', 'settings', 'tables'].map((name) => `page/${name}.js`),
  'status/wording.js',
];

/** All but health is loaded when it is first asked for. */
export function monitorRoutes(monitor: Monitor): Route[] {
  const get = (path: string, answer: Route['answer']): Route => ({ method: 'GET', path, answer });
  const health = (path: string, checksOf: (health: Health) => readonly Check[]): Route =>
    get(`/q/health${path}`, () => healthReply(checksOf(monitor.health()), monitor.context.redact));
  const metrics = async () => (await import('./metrics.js')).metricsReply(monitor);
  const file = (name: string) => async () => (await import('./page-files.js')).fileReply(name);
  return [
    health('', ({ live, ready, started }) => [...live, ...ready, ...started]),
    health('/live', ({ live }) => live),
    health('/ready', ({ ready }) => ready),
    health('/started', ({ started }) => started),
    get('/q/metrics', metrics),
    get('/metrics', metrics),
    get(STATUS_PATH, async () => {
      const { reportStatus } = await import('./status/report.js');
      return jsonReply(200, await reportStatus(monitor));
    }),
    get('/', file('page/index.html')),
    ...PAGE_FILES.map((name) => get(`/assets/${name}`, file(name))),
  ];
}
