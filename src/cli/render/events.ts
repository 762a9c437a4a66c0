import { durationText } from '../../core/duration.ts';
import type { Event, Phase, Step } from '../../core/events.ts';
import { shortPath } from '../../core/plan-text.ts';
import { counted, shortType } from '../../core/words.ts';
import { indented, textLines } from './layout.ts';
import { bold, cyan, dim, green, magenta, red, yellow, type Line, type Span } from './line.ts';
import { planLines } from './plan.ts';
import { watchLines } from './watch.ts';

export type StepEvent = Extract<Event, { event: 'step' }>;

export const PHASES: Record<Phase, string> = {
  synthesizing: 'Synthesizing',
  planning: 'Planning',
  applying: 'Applying',
  'cleaning-up': 'Cleaning up',
  'rolling-back': 'Rolling back',
  running: 'Running',
  destroying: 'Destroying',
};

const VERBS: Record<Step['action'], { readonly doing: string; readonly done: string }> = {
  publish: { doing: 'publishing', done: 'published' },
  create: { doing: 'creating', done: 'created' },
  update: { doing: 'updating', done: 'updated' },
  replace: { doing: 'replacing', done: 'replaced' },
  finish: { doing: 'finishing', done: 'finished' },
  restore: { doing: 'restoring', done: 'restored' },
  delete: { doing: 'deleting', done: 'deleted' },
  retain: { doing: 'retaining', done: 'retained' },
};

const verb = (word: string) => word.padEnd(VERBS.publish.doing.length);

export const doingVerb = ({ action }: Step) => verb(VERBS[action].doing);

function describe(event: StepEvent): [verb: Span, detail?: Span] {
  const { doing, done } = VERBS[event.step.action];
  switch (event.status) {
    case 'started':
      return [dim(doingVerb(event.step))];
    case 'waiting':
      return [dim(verb('waiting')), `for ${event.waitingFor}`];
    case 'accepted':
      return [cyan(verb('accepted')), dim(event.id)];
    case 'slow':
      return [yellow(verb('slow')), `still ${doing} after ${durationText(event.elapsed)}`];
    case 'done':
      return [green(verb(done)), dim(durationText(event.elapsed))];
    case 'unneeded':
      return [dim(verb('unchanged'))];
    case 'failed':
      return [red(verb('failed')), red(`could not ${event.step.action}: ${event.problem.summary}`)];
    case 'cancelled':
      return [dim(verb('cancelled'))];
  }
}

export function stepLine(event: StepEvent): Line {
  const [word, detail] = describe(event);
  const { path, type } = event.step;
  return ['  ', word, ' ', shortPath(path), '  ', dim(shortType(type)), ...(detail ? ['  ', detail] : [])];
}

/** One line, except for a plan, and a notice that has several of its own. */
export function eventLines(event: Event, width: number): Line[] {
  switch (event.event) {
    case 'notice': {
      const label = event.level === 'warning' ? yellow('Warning: ') : cyan('Note: ');
      const [first = '', ...rest] = textLines(event.message);
      const place = event.at ? [bold(shortPath(event.at)), ': '] : [];
      return [[label, ...place, first], ...indented(rest.map((line) => [line]))];
    }
    case 'app-output':
      return textLines(event.line).map((line) => [dim('app | '), line]);
    case 'container-log':
      return [[magenta(event.source), dim(' | '), event.message.replaceAll('\t', ' ')]];
    case 'phase':
      return [[bold(PHASES[event.phase]), event.steps ? dim(` (${counted(event.steps, 'step')})`) : '']];
    case 'plan': {
      const lines = planLines(event.plan, { width });
      return lines.length > 0 ? [[], ...lines, []] : [];
    }
    case 'step':
      return [stepLine(event)];
    case 'round':
    case 'round-ended':
    case 'watching':
    case 'log':
      return watchLines(event, width);
  }
}
