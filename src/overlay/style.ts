/** The overlay's style sheet. Sizes are in pixels, since the page's root font size is the game's business. */
export const STYLE = `
:host { all: initial !important; display: contents !important; }
* { box-sizing: border-box; margin: 0; padding: 0; }
[hidden], :is(p, b, span):empty { display: none !important; }
.dock {
  --ground: #12161d; --well: #0b0e13; --rule: #29313d; --text: #e8ecf2; --quiet: #9aa6b6;
  --line: #62c4ff; --mark: #ff8fb3; --alarm: #ffc247; --mono: ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace;
  display: contents; color: var(--text); color-scheme: dark; font: 12px/16px system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
.dock > * { position: fixed; right: 0; z-index: 2147483647; }
aside { bottom: 0; display: flex; flex-direction: column; width: 340px; height: 100%; background: var(--ground); border-left: 1px solid var(--rule); }
.body { flex: 1; overflow: hidden auto; overscroll-behavior: contain; }
.body, .log { scrollbar-width: thin; scrollbar-color: #465264 transparent; }
.body > * { padding: 9px 14px; border-bottom: 1px solid var(--rule); }
.body > :last-child { border: 0; }
b, h1, h2 { font-weight: 600; }
h1 { font-size: 15px; }
h2 { font-size: 13px; }
code, kbd, .cause, tbody { font: 11px/15px var(--mono); }
code { color: var(--text); white-space: nowrap; }
.label, .unit, .aside, .note, .where, .when, .measures, .facts, .empty, .top, thead { color: var(--quiet); }
.unseen { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
:focus-visible { outline: 2px solid var(--line); outline-offset: 1px; }

button { padding: 4px 8px; border: 1px solid #3b4656; border-radius: 5px; background: #1d242f; color: inherit; font: inherit; white-space: nowrap; cursor: pointer; }
button:hover { background: #2a3442; }
button:disabled, button[aria-disabled=true] { opacity: .5; cursor: default; }
button[aria-pressed=true] { border-color: var(--alarm); background: var(--alarm); color: #1a1300; font-weight: 600; }
.tab { top: min(140px, 30vh); display: grid; min-width: 60px; padding: 5px 9px; border-color: var(--rule); border-right: 0; border-radius: 7px 0 0 7px; background: var(--ground); }
.tab[aria-expanded=true] { right: 340px; }
.tab span { overflow: hidden; font-size: 11px; text-overflow: ellipsis; white-space: var(--alarm-wrap, pre); }

.title { display: flex; align-items: center; gap: 10px; padding: 10px 14px 0; }
.title button { margin-left: auto; padding-block: 2px; }
kbd { margin-left: 6px; padding: 0 4px; border-radius: 3px; background: var(--well); }
.status { padding: 1px 8px; border-radius: 9px; background: #273140; font-size: 11px; }
.status[data-status=playing] { background: #15382a; color: #86e8b4; }
.status[data-status=reconnecting], .status[data-status=closed] { background: #4a1d26; color: #ffb3bd; }
.where { padding: 3px 14px 8px; overflow-wrap: anywhere; }
.worsened { display: flex; justify-content: space-between; gap: 8px; padding: 4px 14px; background: var(--well); color: var(--quiet); font-size: 11px; white-space: nowrap; }
.worsened span { overflow: hidden; text-overflow: ellipsis; }
.worsened.on, .tab.on { background: repeating-linear-gradient(-45deg, var(--alarm) 0 8px, #f0ac26 8px 16px); color: #1a1300; }

summary, .switch { display: flex; align-items: center; gap: 7px; }
summary { list-style: none; cursor: pointer; user-select: none; }
summary::-webkit-details-marker { display: none; }
summary::after { content: ""; width: 6px; height: 6px; margin: 0 2px; border: solid var(--quiet); border-width: 0 1.5px 1.5px 0; rotate: -45deg; }
[open] > summary { margin-bottom: 7px; }
[open] > summary::after { rotate: 45deg; translate: 0 -2px; }
.aside, .switch > :last-child { margin-left: auto; }
.note, .warning, .command { margin-top: 6px; overflow-wrap: anywhere; }
.note:has(+ .log) { margin: 0 0 7px; }
.warning { padding: 6px 8px; border-left: 3px solid var(--alarm); background: #2d2512; }
footer .warning { margin: 0; }
.command { display: block; padding: 7px 8px; border-radius: 5px; background: var(--well); white-space: normal; user-select: all; }

.charts { position: relative; display: grid; gap: 2px; }
.chart { display: grid; grid-template-columns: 148px 1fr; align-items: center; }
.chart > :first-child { display: flex; align-items: baseline; gap: 3px; padding-right: 6px; font-size: 11px; white-space: nowrap; }
.chart .label { margin-right: auto; }
.chart b { font-size: 13px; }
.plot { position: relative; height: 21px; border-radius: 3px; background: var(--well); }
.guides { position: absolute; inset: 0 0 0 148px; z-index: 1; pointer-events: none; }
svg { position: absolute; inset: 1px 0; width: 100%; height: calc(100% - 2px); overflow: visible; }
path { fill: none; vector-effect: non-scaling-stroke; }
.line { stroke: var(--line); stroke-width: 1.5; stroke-linejoin: round; stroke-linecap: round; }
.area { fill: var(--line); opacity: .14; }
.zero { stroke: var(--rule); }
.guide { stroke: var(--mark); opacity: .2; }
.eased, .snapped { stroke: var(--mark); stroke-width: 2; }
.top { position: absolute; top: 0; left: 0; z-index: 2; padding: 0 4px; border-radius: 3px; background: #0b0e13cc; font-size: 9px; line-height: 11px; }
.lane { margin-top: 2px; }
.lane .plot { height: 14px; }
.facts { display: flex; justify-content: space-between; margin-top: 7px; }
.facts b, .count { color: var(--text); }

.log { height: clamp(180px, 100vh - 460px, 480px); overflow: hidden auto; border-radius: 5px; background: var(--well); }
.log.unused { height: 64px; }
.empty { display: grid; place-items: center; height: 100%; padding: 16px; text-align: center; }
li { display: grid; grid-template-columns: minmax(0, 1fr); gap: 1px; padding: 5px 8px; border-bottom: 1px solid var(--rule); }
.head, .measures { display: flex; align-items: baseline; gap: 0 7px; }
.cause { color: var(--mark); font-weight: 700; white-space: nowrap; }
.meaning { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.when { margin-left: auto; white-space: nowrap; }
.when, .measures { flex-wrap: wrap; font-size: 11px; }
.told { color: #c5cedb; font-size: 11px; line-height: 14px; overflow-wrap: anywhere; }
.sentence { display: inline; margin-right: 6px; }
button.more { min-height: 0; padding: 0; border: 0; background: none; color: var(--line); }
.abnormal { color: var(--alarm); }

fieldset { display: grid; grid-template-columns: minmax(0, 1fr); gap: 5px; min-width: 0; border: 0; }
.buttons { display: flex; flex-wrap: wrap; gap: 4px; }
.buttons button { flex: auto; padding-inline: 4px; }
.slider { display: grid; grid-template-columns: 72px minmax(0, 1fr) 62px; align-items: center; }
.slider b { text-align: right; }
.slider input { height: 18px; accent-color: var(--alarm); cursor: pointer; }
label.switch { cursor: pointer; }
.switch input { appearance: none; width: 32px; height: 18px; border: 1px solid #5b687b; border-radius: 9px; background: radial-gradient(circle, var(--text) 5.5px, transparent 6.5px) left / 16px no-repeat var(--well); cursor: inherit; }
.switch input:checked { background-color: #1f7fbd; background-position: right; }
table { width: 100%; margin-top: 6px; border-collapse: collapse; table-layout: fixed; }
th, td { padding: 1px 0; overflow: hidden; font-weight: 400; text-align: right; text-overflow: ellipsis; white-space: nowrap; }
th:first-child { width: 40%; text-align: left; }
tbody tr:nth-child(odd) { background: var(--well); }
.sign { width: 24px; color: var(--mark); }

@media (max-width: 640px) {
  aside { width: 100%; height: 55vh; border-left: 0; border-top: 1px solid var(--rule); }
  .tab[aria-expanded=true] { right: 10px; bottom: 55vh; }
  .tab { inset: auto 10px 0 auto; border: 1px solid var(--rule); border-bottom: 0; border-radius: 7px 7px 0 0; }
}
@media (pointer: coarse) {
  button, .slider input, summary, .switch { min-height: 32px; }
  kbd { display: none; }
}
@media (forced-colors: active) {
  .switch input { appearance: auto; }
  button[aria-pressed=true], .worsened.on, .tab.on { border: 2px dashed; }
}
`;
