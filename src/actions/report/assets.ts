// The report's style sheet and its one script. Neither holds anything from the deploy.

export const STYLE = `
:root { color-scheme: light dark; --page: #fff; --ink: #1c2330; --faint: #5d6778; --rule: #e3e6ec; --hover: #f1f4f9;
  --blocked: #d3d8e0; --held: #7e899b; --calling: #1f66d6; --settling: #e9a020; --critical: #a21caf; --bad: #cf222e;
  --names: min(36vw, 30rem); --row: 28px; --bar: 14px }
@media (prefers-color-scheme: dark) { :root { --page: #12161d; --ink: #e4e8ef; --faint: #98a2b3; --rule: #272e3a;
  --hover: #1d2430; --blocked: #363f4e; --held: #8793a6; --calling: #5b9dff; --critical: #f08cff; --bad: #ff7b72 } }
* { box-sizing: border-box }
body { margin: 0; padding: 24px 28px 48px; background: var(--page); color: var(--ink); font: 14px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 22px } h2 { margin: 28px 0 6px; font-size: 15px } p { margin: 4px 0 }
h1, p, li { overflow-wrap: anywhere }
small, time, .quiet { color: var(--faint); font-size: 12px; font-weight: 400 }
.problem, .failed .name, .failed .took { color: var(--bad) }
.split { display: flex; gap: 2px; height: 16px; margin: 14px 0 8px } .split i { min-width: 2px }
.key { display: flex; flex-wrap: wrap; gap: 4px 18px; margin: 0 0 6px; padding: 0; list-style: none }
.key i { display: inline-block; width: 14px; height: 10px; margin-right: 6px }
.synthesis { background: #7fcfc3 } .aws { background: #2a8f83 } .crowfly { background: var(--ink) }
.settling { background: var(--settling) } .calling { background: var(--calling) } .prompt, .blocked { background: var(--blocked) }
.lock, .held { background: repeating-linear-gradient(135deg, var(--held) 0 2px, var(--blocked) 2px 5px) }
.key .path { height: 3px; vertical-align: middle } .path { background: var(--critical) }
.key .retry { width: 2px; height: 12px; vertical-align: middle } .retry { background: var(--bad) }
.dense { --row: 18px; --bar: 10px; font-size: 12px }
.axis, .step { display: grid; grid-template-columns: var(--names) 1fr 9.5em; column-gap: 12px; align-items: center }
.axis { position: sticky; top: 0; z-index: 1; background: var(--page); border-bottom: 1px solid var(--rule) }
.axis small { position: absolute; bottom: 2px; transform: translateX(-50%) }
.step:hover, .step:focus { background: var(--hover); outline: 0 }
.name { display: flex; gap: 8px; align-items: baseline; padding-left: 8px; border-left: 3px solid transparent; white-space: nowrap }
.name span, .name small { overflow: hidden; text-overflow: ellipsis } .name small { flex: 1 1 0 }
.critical .name { border-color: var(--critical); font-weight: 600 }
.took { white-space: nowrap; font-variant-numeric: tabular-nums } .took small { margin-left: 4px }
.track { position: relative; height: var(--row) }
.step .track { background: repeating-linear-gradient(90deg, var(--rule) var(--first-tick) calc(var(--first-tick) + 1px),
  transparent 0 calc(var(--first-tick) + var(--tick))) }
.track i { position: absolute; top: calc((var(--row) - var(--bar)) / 2); height: var(--bar); min-width: 1px }
.track .blocked { top: calc(var(--row) / 2 - 2px); height: 4px }
.track .path { top: calc((var(--row) + var(--bar)) / 2 + 1px); height: 3px; min-width: 3px }
.track .retry { top: 1px; width: 2px; height: calc(var(--row) / 2) }
body:has(#only:checked) .step:not(.critical) { display: none }
.details { display: none; position: fixed; z-index: 2; left: var(--x, 40vw); top: var(--y, 16px); width: max-content;
  max-width: min(36rem, 90vw); padding: 10px 12px; border: 1px solid var(--held); border-radius: 6px; background: var(--page);
  box-shadow: 0 4px 16px #0004; font-size: 13px; pointer-events: none }
.details ul { margin: 6px 0 0; padding-left: 16px }
.step:hover .details, main:not(:has(.step:hover)) .step:focus-visible .details { display: block }
`;

/** Keeps the details beside the pointer, and inside the window. */
export const SCRIPT = `
addEventListener('pointermove', ({ target, clientX, clientY }) => {
  const details = target.closest?.('.step')?.querySelector('.details');
  if (!details) return;
  const { offsetWidth, offsetHeight, style } = details;
  const top = clientY + 18 + offsetHeight < innerHeight ? clientY + 18 : clientY - 18 - offsetHeight;
  style.setProperty('--x', Math.max(0, Math.min(clientX + 12, innerWidth - offsetWidth - 24)) + 'px');
  style.setProperty('--y', Math.max(0, top) + 'px');
});
`;
