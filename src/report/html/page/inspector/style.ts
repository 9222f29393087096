/** Every class starts with `ins`, and every colour is one of the page's variables. */
export const INSPECTOR_CSS = `
.ins { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; font-size: 14px; }
.ins :is(h1, h2, h3, p, ul, ol) { margin: 0; padding: 0; }
.ins :is(ul, ol) { list-style: none; }
.ins h1 { font-size: 20px; line-height: 1.3; overflow-wrap: anywhere; }
.ins h2 { font-size: 15px; }
.ins h3 { font-size: 14px; font-weight: 600; }
.ins code { font: 12.5px var(--mono); background: none; padding: 0; overflow-wrap: anywhere; }
.ins :is(button, select) { font: inherit; font-size: 13px; height: 30px; padding: 0 10px; color: var(--text); background: var(--surface); border: 1px solid var(--border); border-radius: 6px; cursor: pointer; white-space: nowrap; }
.ins button:hover { background: var(--sunken); }
.ins button[aria-disabled="true"] { opacity: .5; cursor: default; }
.ins button[aria-pressed="true"] { background: var(--accent-soft); color: var(--accent); font-weight: 600; box-shadow: inset 0 -2px var(--accent); }
.ins button.ins-link { height: auto; padding: 0; border: 0; background: none; font: inherit; color: var(--accent); text-decoration: underline; }
.ins summary { cursor: pointer; }
.ins-group { display: inline-flex; }
.ins .ins-group button:not(:first-child) { border-top-left-radius: 0; border-bottom-left-radius: 0; margin-left: -1px; }
.ins .ins-group button:not(:last-child) { border-top-right-radius: 0; border-bottom-right-radius: 0; }
.ins-group button:focus-visible { z-index: 1; }
.ins button.ins-icon { display: grid; place-items: center; width: 34px; padding: 0; }
.ins-icon svg { width: 16px; fill: currentColor; }
.ins button:is(.ins-play, .ins-pause) { width: 44px; background: var(--accent); border-color: var(--accent); color: var(--on-accent); }

.ins-head { position: relative; display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 14px; }
.ins-others { margin-left: auto; color: var(--accent); }
.ins .ins-others ul { position: absolute; right: 0; z-index: 3; max-width: 100%; padding: 6px; background: var(--surface); border: 1px solid var(--border); border-radius: var(--radius); box-shadow: 0 6px 20px #0003; }
.ins-others a { display: block; padding: 5px 10px; color: inherit; }
.ins-card { display: flex; flex-direction: column; gap: 10px; min-width: 0; padding: 12px 14px; background: var(--surface); border: 1px solid var(--border); border-radius: var(--radius); }
.ins-row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 10px; }
.ins-row > :is(h2, p):first-child { flex: 1 1 140px; }
.ins-caption, .ins-empty { color: var(--muted); font-size: 13px; }
.ins .ins-empty { margin: auto; padding: 20px; text-align: center; }
.ins .ins-note { padding: 7px 12px; border-radius: 6px; background: var(--warn-soft); font-size: 13px; overflow-wrap: anywhere; }
.ins .ins-fault { background: var(--bad-soft); }
.ins-scroll { display: flex; flex-direction: column; gap: 10px; flex: 1; min-height: 0; min-width: 0; overflow: auto; }
.ins-sign { width: 17px; height: 15px; flex: none; vertical-align: -2px; }

.ins-top { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); gap: 12px; }
.ins-screen { position: relative; display: flex; height: 320px; overflow: hidden; border-radius: 6px; background: var(--sunken); }
.ins-screen canvas { position: absolute; inset: 0; width: 100%; height: 100%; }
.ins .ins-screen button.ins-lens { position: absolute; inset: 0; height: 100%; border: 0; background: none; box-shadow: none; outline-offset: -2px; cursor: zoom-in; }
.ins .ins-screen button.ins-lens[aria-pressed="true"] { cursor: zoom-out; }
.ins-blank { position: absolute; inset: 0; display: grid; place-items: center; background: var(--sunken); color: var(--muted); }
.ins-long { min-height: 3em; align-content: center; line-height: 1.5; }
.ins .ins-row > p.ins-long:first-child { flex-basis: 100%; order: 1; }
.ins-pane { position: relative; flex: 1; overflow: hidden; }
.ins-pane + .ins-pane { margin-left: 4px; }
.ins-pane span { position: absolute; top: 4px; left: 4px; padding: 0 6px; border-radius: 4px; background: #000a; color: #fff; font-size: 12px; }
.ins-plain { display: flex; gap: 12px; width: 100%; padding: 10px; }
.ins-map { flex: none; height: 100%; background: var(--surface); border-radius: 6px; }
.ins-map rect { fill: none; stroke: var(--border); }
.ins-map circle { fill: var(--series-6); }
.ins-map .ins-self { fill: var(--accent); }
.ins-map .ins-dashed { fill: none; stroke: var(--text); stroke-width: 1.5; stroke-dasharray: 4 3; }
.ins-map text { font-size: 11px; font-weight: 700; text-anchor: middle; fill: var(--on-accent); }
.ins-map .ins-range { font-weight: 400; text-anchor: start; fill: var(--muted); }
.ins-correction { contain: size; }
.ins-sentence { font-size: 15px; font-weight: 600; line-height: 1.4; overflow-wrap: anywhere; }
.ins-chip { margin-right: 4px; padding: 2px 8px; border-radius: 10px; background: var(--warn-soft); color: var(--warn); font-weight: 600; }
.ins-call { display: grid; gap: 4px; padding: 8px 10px; border-left: 3px solid var(--accent); border-radius: 4px; background: var(--accent-soft); overflow-wrap: anywhere; }
.ins-event { margin-right: 8px; font-weight: 600; }
.ins .ins-fields { width: 100%; border-collapse: collapse; font: 12.5px/1.4 var(--mono); }
.ins .ins-fields :is(th, td) { position: static; padding: 3px 8px 3px 0; border-bottom: 1px solid var(--border); background: none; text-align: left; font: inherit; color: inherit; }
.ins .ins-fields thead th { font: 12px var(--font); color: var(--muted); text-transform: none; }
.ins .ins-diff { table-layout: fixed; }
.ins .ins-diff :is(th, td) { white-space: normal; overflow-wrap: anywhere; }
.ins .ins-diff th:first-child { width: 36%; }

.ins-transport input { flex: 1 1 160px; min-width: 0; margin: 0; padding: 0; accent-color: var(--accent); }
.ins-clock { min-width: 128px; color: var(--muted); font-variant-numeric: tabular-nums; }
.ins-clock b { margin-right: 4px; color: var(--text); }
.ins-lanes { display: flex; border-bottom: 1px solid var(--border); }
.ins-names { flex: none; width: 146px; font-size: 13px; }
.ins-names > div { display: flex; align-items: center; justify-content: space-between; padding-right: 8px; border-top: 1px solid var(--border); }
.ins-names > .ins-axis { flex-direction: column; align-items: end; justify-content: space-around; border: 0; }
.ins .ins-names button { padding: 0 7px; font-weight: 600; }
.ins-rows { display: grid; text-align: right; }
.ins-rows, .ins-axis { color: var(--muted); font-size: 11.5px; }
.ins-lanes-canvas { position: relative; flex: 1; min-width: 0; }
.ins-lanes-canvas canvas { display: block; width: 100%; cursor: crosshair; touch-action: pan-y; user-select: none; }
.ins-tip { position: absolute; z-index: 2; padding: 5px 9px; border-radius: 6px; background: var(--text); color: var(--surface); font-size: 12px; pointer-events: none; overflow-wrap: anywhere; }
.ins-legend { display: flex; flex-wrap: wrap; gap: 3px 12px; color: var(--muted); font-size: 12px; }
.ins kbd { display: inline-block; min-width: 20px; margin-right: 2px; padding: 0 4px; border: 1px solid var(--border); border-radius: 4px; background: var(--surface); font: 11px/18px var(--mono); text-align: center; }

.ins-bottom { display: grid; grid-template-columns: repeat(3, minmax(0, 1fr)); gap: 12px; }
.ins-bottom .ins-card { height: 400px; }
.ins .ins-list button { display: flex; align-items: center; gap: 10px; width: 100%; height: 28px; padding: 0 6px; border: 0; text-align: left; }
.ins .ins-list button[aria-current="true"] { background: var(--accent-soft); box-shadow: inset 3px 0 var(--accent); }
.ins-list b { flex: none; min-width: 72px; font-weight: 600; }
.ins-list code { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; color: var(--muted); }
.ins-lines li { display: flex; gap: 6px; padding: 2px 0; font-size: 13px; overflow-wrap: anywhere; }
.ins-lines .ins-sign { margin-top: 2px; }
.ins-tree { font: 12.5px/1.65 var(--mono); overflow-wrap: anywhere; }
.ins .ins-tree ul ul { margin-left: 4px; padding-left: 12px; border-left: 1px solid var(--border); }
.ins-tree h3 { font-family: var(--font); }
.ins-tree i { display: inline-block; line-height: 1.4; padding: 0 5px; border-radius: 4px; background: var(--warn-soft); color: var(--warn); font-style: normal; }
.ins-leaf { color: var(--muted); }
.ins-leaf b { color: var(--text); font-weight: 500; }

@media (max-width: 860px) {
  .ins-top, .ins-bottom { grid-template-columns: minmax(0, 1fr); }
  .ins-correction { contain: none; order: -1; }
  .ins-screen { height: 230px; }
  .ins-screen:has(.ins-plain) { height: auto; }
  .ins-plain { flex-direction: column; }
  .ins-map { height: 260px; }
  .ins-picture .ins-row > p:first-child { flex-basis: 100%; min-height: 39px; }
  .ins-bottom .ins-card { height: auto; max-height: 420px; }
  .ins-names { width: 74px; font-size: 12px; }
  .ins-rows { display: none; }
  .ins-clock { flex: 1; min-width: max-content; }
  .ins-transport input { order: 1; flex-basis: 100%; }
  .ins-transport select { margin-right: auto; }
  .ins-others { margin-left: 0; }
}
@media (hover: none) and (pointer: coarse) { .ins-keys { display: none; } }
`;
