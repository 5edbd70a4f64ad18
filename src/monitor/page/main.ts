import type { Status } from '../status/status.js';
import { compact, duration } from '../status/wording.js';
import { Chart, clock } from './chart.js';
import { byId, setText } from './dom.js';
import { showOverview, showState } from './overview.js';
import { SettingList } from './settings.js';
import { TableList } from './tables.js';

const POLL_MS = 2000;
/** Thousands of tables make an answer costly for the gateway, so it is asked less often. */
const MS_PER_TABLE = 1;
const LONGEST_POLL_MS = 10_000;
const ANSWER_TIMEOUT_MS = 8000;
const RANGES = ['minutes', 'hours'] as const;

const charts = [
  new Chart(byId('rate-chart'), {
    name: 'Changes a second',
    tops: [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((unit) =>
      [1, 2, 3, 4, 6, 8].map((n) => n * unit),
    ),
    valueOf: ({ changesPerSecond }) => changesPerSecond,
    format: compact,
  }),
  new Chart(byId('lag-chart'), {
    name: 'Lag',
    tops: [1, 2, 4, 10, 20, 30, 60, 120, 240, 600, 1200, 3600, 7200, 14_400, 43_200, 86_400],
    valueOf: ({ lagSeconds }) => lagSeconds,
    format: duration,
  }),
];
const tables = new TableList();
const settings = new SettingList();
let range: (typeof RANGES)[number] = 'minutes';
let latest: Status | undefined;
let timer: number | undefined;

function showCharts(): void {
  if (!latest) return;
  const { minutes, hours } = latest.history;
  // A young process has little or nothing in its wide samples.
  const samples = range === 'hours' && hours.length > 5 ? hours : minutes;
  for (const chart of charts) chart.show(samples, latest.now);
}

async function fetchStatus(): Promise<Status | undefined> {
  try {
    const response = await fetch('q/status', { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS) });
    return response.ok ? ((await response.json()) as Status) : undefined;
  } catch {
    return undefined;
  }
}

async function poll(): Promise<void> {
  const status = await fetchStatus();
  latest = status ?? latest;
  const waitMs = Math.min((latest?.tables.length ?? 0) * MS_PER_TABLE, LONGEST_POLL_MS);
  clearTimeout(timer);
  if (!document.hidden) timer = setTimeout(() => void poll(), Math.max(waitMs, POLL_MS));
  document.body.classList.toggle('lost', !status);
  if (!status) {
    const stale = latest ? ` What is shown is from ${clock(latest.now)}.` : '';
    const detail = `The gateway does not answer; trying again.${stale}`;
    return showState(latest?.pipeline ?? '', 'No contact', 'bad', detail);
  }
  showOverview(status);
  showCharts();
  tables.show(status);
  settings.show(status.configuration);
}

function offerThemes(): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const other = (): string =>
    document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  const apply = (): void => {
    const theme = localStorage.getItem('theme') ?? (system.matches ? 'dark' : 'light');
    document.documentElement.dataset.theme = theme;
    setText('theme', other() === 'dark' ? 'Dark theme' : 'Light theme');
  };
  system.addEventListener('change', apply);
  byId('theme').addEventListener('click', () => {
    localStorage.setItem('theme', other());
    apply();
  });
  apply();
}

for (const name of RANGES) {
  byId(name).addEventListener('click', () => {
    range = name;
    for (const each of RANGES) byId(each).ariaPressed = String(each === name);
    showCharts();
  });
}
document.addEventListener('visibilitychange', () => void (document.hidden || poll()));
void poll();
offerThemes();
