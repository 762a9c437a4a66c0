import { createHash } from 'node:crypto';
import { unique } from '../../core/collections.ts';
import { splitText } from '../../core/timing-text.ts';
import { SCRIPT, STYLE } from './assets.ts';
import type { Reported } from './file.ts';
import { markup, Markup } from './html.ts';
import { timeline } from './timeline.ts';

const VERDICTS = { succeeded: 'Deploy took', failed: 'Deploy failed after', partial: 'Deploy stopped part way after' };

/** One page that asks for nothing else, and is allowed to run nothing but its own script. */
export function reportPage({ status, stacks = [], problems, timing }: Reported): string {
  const { total, parts } = splitText(timing);
  const title = `${VERDICTS[status]} ${total}`;
  const script = createHash('sha256').update(SCRIPT).digest('base64');
  const started = new Date(timing.startedAt).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${script}'">
<title>${title} · crowfly</title><style>${new Markup(STYLE)}</style></head>
<body><h1>${title}</h1>
<p class="quiet">${[...unique(stacks.map(({ stack }) => stack)), started].join(' · ')}</p>
${problems.map(({ at, summary }) => markup`<p class="problem">${at && `${at}: `}${summary}</p>`)}
<div class="split">${parts.map(({ share }) => markup`<i class="${share}" style="flex:${timing.split[share]}"></i>`)}</div>
<ul class="key">${parts.map(({ share, name, time }) => markup`<li><i class="${share}"></i><b>${time}</b> ${name}</li>`)}</ul>
${timeline(timing)}
<script>${new Markup(SCRIPT)}</script></body></html>
`.source;
}
