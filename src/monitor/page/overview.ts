import type { SinkStatus, Status } from '../status/status.js';
import {
  ago,
  bytes,
  compact,
  count,
  describeSnapshot,
  duration,
  percentOf,
  STATES,
  titleOf,
  type Tone,
  totalOf,
} from '../status/wording.js';
import { byId, element, setChildren, setText } from './dom.js';

export function showState(pipeline: string, title: string, tone: Tone, detail: string): void {
  document.title = [title, pipeline, 'Tailrace'].filter(Boolean).join(' · ');
  byId('hero').dataset.tone = tone;
  setText('state', title);
  setText('detail', detail);
}

export function showOverview(status: Status): void {
  const { pipeline, now, source, checkpoint, lastError, detail } = status;
  const { title, tone } = STATES[status.state];
  showState(pipeline, title, tone, detail);
  setText('pipeline', pipeline);
  const uptime = duration(Math.floor((now - status.startedAt) / 1000));
  setText('uptime', `Version ${status.version} · up ${uptime}`);
  setText('position', source.position ?? '–');
  setText('checkpoint', checkpoint.savedAt ? `saved ${ago(checkpoint.savedAt, now)}` : '–');
  setText('disconnects', count(source.disconnects));
  setText('dead-letters', count(status.deadLetters));
  byId('dead-letters').classList.toggle('alarm', status.deadLetters > 0);
  // While it lasts, it is the detail.
  const past = lastError && !detail.includes(lastError.text) ? lastError : undefined;
  byId('last-error').hidden = !past;
  if (past) setText('last-error', `Last error, ${ago(past.at, now)}: ${past.text}`);
  showFigures(status);
  showSnapshot(status);
  setChildren(
    byId('sinks'),
    status.sinks.map((sink) => sinkItem(sink, status.isLeader)),
  );
  showStatements(status);
}

function showFigures({ changesPerSecond, changes, lag, state }: Status): void {
  setText('rate', compact(changesPerSecond));
  setText('total', `${count(totalOf(changes))} delivered`);
  setText('lag', duration(lag.seconds));
  const toGo = lag.bytes === null ? '' : `${bytes(lag.bytes)} of binlog to go`;
  const backlog = lag.bytes === 0 ? 'at the end of the binlog' : toGo;
  setText('backlog', state === 'snapshotting' ? 'measured after the snapshot' : backlog);
}

function showSnapshot({ snapshot }: Status): void {
  byId('snapshot').hidden = !snapshot;
  if (!snapshot) return;
  setText('snapshot-title', titleOf(snapshot));
  setText('snapshot-text', describeSnapshot(snapshot));
  byId<HTMLProgressElement>('snapshot-bar').value = percentOf(snapshot);
}

function sinkItem(sink: SinkStatus, isInUse: boolean): HTMLElement {
  const [word, tone] = sink.problem ? ['down', 'bad'] : ['up', 'good'];
  const badge = element('span', 'badge', isInUse ? word : 'not in use');
  badge.dataset.tone = isInUse ? tone : 'idle';
  const figures = Object.entries({
    Records: compact(sink.records),
    Latency: duration(sink.latencyMs && sink.latencyMs / 1000),
    'In flight': bytes(sink.bytesInFlight),
    Retries: compact(sink.retries),
    Refused: compact(sink.deadLetters),
  }).map(([name, value]) => element('div', '', element('dt', '', name), element('dd', '', value)));
  const heading = element('p', 'heading', element('b', '', sink.name), badge);
  return element('li', '', heading, element('dl', '', ...figures));
}

function showStatements({ ddl, now }: Status): void {
  const items = ddl.map(({ at, position, statement }) =>
    element(
      'li',
      '',
      element('p', 'code', statement),
      element('p', 'quiet', `${ago(at, now)} · ${position}`),
    ),
  );
  const none = element('li', 'quiet', 'None since this process started.');
  setChildren(byId('ddl'), items.length > 0 ? items : [none]);
}
