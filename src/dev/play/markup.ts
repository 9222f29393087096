import { SCRIPT_PATH } from "../../project/browser-bundle.js";
import type { PlayStatus } from "./status.js";

const STYLE = `
:root { color-scheme: dark; --line: #262a40; --panel: #151829; --dim: #9aa1bf; --mono: ui-monospace, Menlo, Consolas, monospace; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: #0d0f1a; color: #e9ebf7; font: 14px/1.4 system-ui, sans-serif; }
#page { height: 100dvh; display: flex; flex-direction: column; }
@media (width > 640px) { body:has(tickproof-overlay[open]) #page { margin-right: 340px; } }
header, #about, #tools, #share, #legend { display: flex; align-items: center; gap: 6px 14px; min-width: 0; }
header, #legend { flex-wrap: wrap; margin: 0; padding: 9px 16px; background: var(--panel); color: var(--dim); }
#about { flex: auto; }
#tools { flex: 1 1 340px; justify-content: flex-end; }
tickproof-overlay::part(tab) { position: static; display: flex; flex: 0 1 auto; justify-content: center; align-items: baseline; gap: 6px; min-width: 66px; margin: 0; padding: 6px 9px; overflow: hidden; border: 1px solid #3b4163; border-radius: 6px; --alarm-wrap: nowrap; }
tickproof-overlay[open]::part(tab) { display: none; }
h1, #status { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
h1 { flex: none; max-width: 40vw; margin: 0; color: #fff; font-size: 17px; }
#mode { padding: 1px 9px; border: 1px solid #3b4163; border-radius: 10px; font-size: 12px; white-space: nowrap; }
#mode:empty { display: none; }
#status::before { content: ""; display: inline-block; width: 8px; height: 8px; margin-right: 7px; border-radius: 50%; background: #ffd166; }
#status[data-status=playing]::before { background: #4ade9b; }
#status[data-status=closed]::before { background: #ff6b72; }
#room { color: #fff; font: 700 15px var(--mono); letter-spacing: .08em; }
#share { flex: 0 1000 auto; display: grid; grid-template-columns: auto minmax(0, auto) auto; min-width: min-content; }
#share span, button { white-space: nowrap; }
a { color: #8fc7ff; font-size: 12px; text-decoration: none; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
button { padding: 4px 12px; border: 1px solid #3b4163; border-radius: 6px; background: #232842; color: #e9ebf7; font: inherit; cursor: pointer; }
button:hover { filter: brightness(1.2); }
#again, #rematch { margin-top: 10px; padding: 7px 20px; border: 0; background: #ffd166; color: #1a1405; font-weight: 700; }
#problem, #thrown, #warning { flex: none; max-height: 35vh; overflow: auto; margin: 0; padding: 10px 16px; background: #47161f; color: #ffd9dc; font: 13px/1.5 var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; }
#warning { background: #3d300e; color: #ffe9b0; }
#stage { position: relative; flex: 1; min-height: 0; }
#canvas, #plain { position: absolute; inset: 0; width: 100%; height: 100%; }
#notice, #loading { position: absolute; top: 58%; left: 50%; width: max-content; max-width: min(520px, 90%); padding: 16px 28px; translate: -50%; border: 1px solid #3b4163; border-radius: 12px; background: #151829f0; box-shadow: 0 12px 40px #0008; text-align: center; overflow-wrap: anywhere; }
#stage:has(#loading:not([hidden])) #notice { display: none; }
#loading progress { width: 240px; max-width: 100%; margin-top: 10px; accent-color: #ffd166; }
#notice h2, #loading h2 { margin: 0; font-size: 18px; }
#notice p, #loading p { margin: 4px 0 0; color: var(--dim); white-space: pre-wrap; }
#legend { justify-content: center; list-style: none; font-size: 12px; }
kbd { display: inline-block; min-width: 21px; margin-right: 3px; padding: 1px 5px; border: 1px solid #3b4163; border-bottom-width: 2px; border-radius: 5px; background: #232842; color: #e9ebf7; font: inherit; text-align: center; }
#plain { display: flex; flex-wrap: wrap; align-content: flex-start; align-items: flex-start; gap: 20px; padding: 20px; overflow: auto; }
#map { width: min(42%, 70vh); aspect-ratio: 1; border: 1px solid var(--line); border-radius: 8px; background: var(--panel); }
#tables { flex: 1; min-width: min(300px, 100%); }
table { width: 100%; margin-bottom: 20px; border-collapse: collapse; table-layout: fixed; font: 13px/1.5 var(--mono); }
caption { padding: 0 10px 6px; font: 700 14px system-ui, sans-serif; text-align: left; }
th, td { padding: 4px 10px; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; overflow-wrap: anywhere; }
th { background: var(--panel); color: var(--dim); font-weight: 400; }
#world th:first-child, #events th:not(:last-child) { width: 22%; }
@media (width <= 640px) {
  header, #legend { padding: 7px 10px; }
  #about, #tools, #share, #legend { column-gap: 10px; }
  h1 { font-size: 15px; }
  #mode, #status { font-size: 11px; }
  #share:not(.selected) { grid-template-columns: auto auto; }
  #share:not(.selected) #link { display: none; }
  #tools { justify-content: space-between; }
  body:has(tickproof-overlay[open]) #page { height: calc(100dvh - 55vh); }
  body:has(tickproof-overlay[open]) :is(#legend, #share) { display: none; }
  body:has(tickproof-overlay[open]) #tools { display: contents; }
}`;

/** The page. All that it takes from the project is `status`, as an escaped attribute. */
export function markup(status: PlayStatus): string {
  const data = JSON.stringify(status).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tickproof</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
<body data-status="${data}">
<div id="page">
  <header>
    <div id="about"><h1 id="title">tickproof</h1> <span id="mode"></span> <span id="status" role="status">Connecting</span></div>
    <div id="tools">
      <div id="share" hidden>
        <span>Room <b id="room"></b></span><a id="link" target="_blank" rel="noopener"></a><button id="copy">Copy link</button>
      </div>
    </div>
  </header>
  <pre id="problem" role="alert" hidden></pre>
  <pre id="thrown" role="alert" hidden></pre>
  <pre id="warning" role="alert" hidden></pre>
  <main id="stage">
    <canvas id="canvas" aria-label="The game"></canvas>
    <div id="plain" hidden>
      <canvas id="map" aria-label="The players by x and y"></canvas>
      <div id="tables">
        <table id="players"><caption>Players</caption></table>
        <table id="world"><caption>World</caption></table>
        <table id="events"><caption>Events</caption></table>
      </div>
    </div>
    <div id="notice" role="alert" hidden><h2 id="notice-title"></h2><p id="notice-text"></p><button id="rematch" hidden>Rematch</button> <button id="again"></button></div>
    <div id="loading" hidden><h2 id="loading-title">Loading the game's state</h2><progress id="loading-bar" aria-labelledby="loading-title"></progress><p id="loading-text"></p></div>
  </main>
  <ul id="legend" aria-label="Keys"></ul>
</div>
<script type="module" src="${SCRIPT_PATH}"></script>
`;
}
