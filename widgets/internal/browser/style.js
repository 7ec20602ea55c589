// Colours come from JupyterLab's theme where there is one, and otherwise from
// the text around the widget.

import { styleSheet } from "./sheet.js";

const css = `
.gamebook {
  --accent: var(--jp-brand-color1, #1976d2);
  --faint: color-mix(in srgb, currentColor 5%, transparent);
  --line: color-mix(in srgb, currentColor 22%, transparent);
  color: var(--jp-content-font-color1, inherit);
  font: var(--jp-content-font-size1, 14px) / 1.4 var(--jp-content-font-family, system-ui, sans-serif);
  padding: 3px;
}
@supports not (color: color-mix(in srgb, red, red)) { .gamebook { --faint: #8881; --line: #8886; } }
.gamebook-frame { display: grid; grid-template-columns: minmax(0, 1fr); contain: paint; padding: 1px; }
.gamebook-frame > :not([data-kind="text"]) { margin: 3px 0; }
.gamebook-frame [data-kind="text"] {
  font-family: var(--jp-code-font-family, ui-monospace, monospace);
  font-size: var(--jp-code-font-size, 13px);
  min-height: 1lh;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
.gamebook-frame [data-kind="svg"] > :is(svg, canvas) {
  will-change: transform; /* a layer of its own, so that the page around it is not painted again */
  background: var(--faint);
  border-radius: 4px;
  box-shadow: 0 0 0 1px var(--line);
  display: block;
  height: auto;
  max-width: 100%;
  width: min(max(var(--width) * 2px, 400px), var(--width) / var(--height) * 80vh);
}
.gamebook-frame [data-layered] { display: grid; grid-template-columns: minmax(0, 1fr); }
.gamebook-frame [data-layered] > :is(svg, canvas) { grid-area: 1 / 1; }
.gamebook-frame [data-layered] > :is(svg, canvas):not(:first-child) { background: none; box-shadow: none; pointer-events: none; }
.gamebook-frame [data-layered] > svg > :not([pointer-events]) { pointer-events: visiblePainted; }
.gamebook-frame [data-layered] > canvas { aspect-ratio: var(--width) / var(--height); transition: color 1ms; }
.gamebook-row { align-items: center; display: flex; flex-wrap: wrap; gap: 6px 12px; }
.gamebook-row > * { max-width: 100%; }
.gamebook-row:has(> [data-kind="svg"], > .gamebook-column) { align-items: start; }
.gamebook-column, .gamebook-grid { align-content: start; display: grid; gap: 6px 12px; grid-template-columns: repeat(var(--columns), minmax(0, 1fr)); }
/* What is too wide for its cell wraps. A grid whose cells would be too narrow to use scrolls. */
.gamebook-grid {
  align-items: center;
  column-gap: min(12px, 1vw);
  grid-template-columns: repeat(var(--columns), minmax(var(--narrowest, 0px), 1fr));
  max-width: 100%;
  overflow-wrap: anywhere;
  overflow-x: auto;
  width: fit-content;
}
.gamebook-grid > * > .gamebook-button { width: calc(100% - 6px); }
.gamebook-grid :is(.gamebook-button, .gamebook-keyboard > button, .gamebook-lobby > button) { padding-inline: min(16px, 2vw); }
.gamebook-grid :is(.gamebook-field, .gamebook-lobby, .gamebook-keyboard) { flex-wrap: wrap; row-gap: 2px; }
.gamebook-grid :is(.gamebook-field, .gamebook-lobby, .gamebook-keyboard) > * { box-sizing: border-box; max-width: 100%; }
[data-kind="open"]:empty { display: none; }
.gamebook-frame [data-surface] [data-label] { cursor: pointer; -webkit-tap-highlight-color: transparent; }
.gamebook-frame [data-label]:focus-visible { outline: 2px solid var(--accent); }
@media (pointer: coarse) {
  .gamebook-frame [data-device="desktop"] { display: none; }
  .gamebook-frame [data-device="touch"] { display: inline; }
}
.gamebook-frame img { display: block; max-width: 100%; }
.gamebook-frame [data-kind="html"] > :first-child { margin-top: 0; }
.gamebook-frame [data-kind="html"] > :last-child { margin-bottom: 0; }
.gamebook-frame a { color: var(--jp-content-link-color, var(--accent)); }
.gamebook-frame [data-kind="html"] { overflow-x: auto; }
.gamebook-frame table { border-collapse: collapse; }
.gamebook-frame :is(th, td) { border-bottom: 1px solid var(--line); padding: 2px 10px; }
.gamebook-frame [data-surface] > * { touch-action: none; -webkit-user-select: none; user-select: none; -webkit-touch-callout: none; }
.gamebook-keyboard, .gamebook-lobby { align-items: center; display: flex; flex-wrap: wrap; gap: 4px 12px; }
.gamebook-frame :is(.gamebook-keyboard, .gamebook-lobby) { padding: 3px; }
.gamebook-keyboard > button, .gamebook-lobby > *, .gamebook-button, .gamebook-field > :is(select, input:not([type])) {
  background: var(--faint);
  border: 1px solid var(--line);
  border-radius: 6px;
  color: inherit;
  cursor: pointer;
  font: inherit;
  font-weight: 600;
  padding: 6px 16px;
}
.gamebook-button { margin: 3px; max-width: calc(100% - 6px); overflow-wrap: anywhere; }
.gamebook-button:enabled:hover { border-color: var(--accent); }
.gamebook-button:enabled:active { background: var(--line); }
.gamebook-button:disabled, .gamebook-field:has(:disabled) { opacity: 0.5; }
.gamebook-speaker { font-weight: normal; width: 6.5em; }
.gamebook-field { accent-color: var(--accent); align-items: center; box-sizing: border-box; display: inline-flex; gap: 8px; max-width: 100%; min-height: 38px; padding: 3px; vertical-align: top; }
.gamebook-field > :is(select, input:not([type])) { font-weight: normal; min-width: 0; padding-inline: 10px; }
.gamebook-field > input:not([type]) { cursor: text; }
.gamebook-field option { background: Canvas; color: CanvasText; }
.gamebook-field > [type="range"] { margin: 0; min-width: 60px; width: 180px; }
.gamebook-field > [type="checkbox"] { height: 18px; margin: 0; width: 18px; }
.gamebook-code, .gamebook-caption { display: inline-block; font-variant-numeric: tabular-nums; line-height: 38px; margin-left: 5px; }
.gamebook-code { cursor: text; font-family: var(--jp-code-font-family, ui-monospace, monospace); -webkit-user-select: all; user-select: all; }
.gamebook-field:has(+ .gamebook-caption) > [type="range"] { width: 360px; }
.gamebook-gamepad { opacity: 0.75; padding: 3px; }
.gamebook-inspector { border: 1px solid var(--line); border-radius: 6px; font: var(--jp-code-font-size, 13px) / 1.7 var(--jp-code-font-family, ui-monospace, monospace); margin: 0; max-height: 24em; min-width: 0; overflow: auto; padding: 4px 10px; white-space: nowrap; width: min(30em, 100% - 22px); }
.gamebook-inspector :is(button, input) { background: none; border: 0; color: inherit; font: inherit; padding: 0; }
.gamebook-inspector > * > :first-child { font-weight: 600; margin-right: 1ch; }
.gamebook-inspector > * > :first-child::before { content: "" / ""; display: inline-block; width: 1.2em; }
.gamebook-inspector button { cursor: pointer; }
.gamebook-inspector > * > button:first-child::before { content: "▸" / ""; }
.gamebook-inspector > * > button[aria-expanded="true"]:first-child::before { content: "▾" / ""; }
.gamebook-inspector span:last-child { opacity: 0.75; }
.gamebook-inspector input { background: var(--faint); border-radius: 3px; padding: 0 4px; width: 14ch; }
.gamebook-inspector > [role="alert"] { color: var(--jp-error-color1, #d32f2f); white-space: normal; }
.gamebook-readout { font-variant-numeric: tabular-nums; }
.gamebook-entrance > form:not([hidden]), .gamebook-entrance > div > div, .gamebook-exit { align-items: center; display: flex; flex-wrap: wrap; gap: 0 8px; }
.gamebook-entrance > form > span { align-items: center; display: flex; }
.gamebook-entrance input { width: 9em; }
.gamebook-entrance [data-main] { background: #1565c0; border-color: #1565c0; color: #fff; }
.gamebook-entrance > p { margin: 3px; }
.gamebook-entrance > p:empty { display: none; }
.gamebook-exit > span, .gamebook-entrance code { margin-left: 3px; }
.gamebook :is(.gamebook-entrance, .gamebook-exit) code { background: none; font-size: 1.15em; font-weight: 600; user-select: all; }

.gamebook-lobby { gap: 8px; }
.gamebook-lobby > input { cursor: text; font-weight: normal; min-width: 0; padding-inline: 10px; width: 11em; }
.gamebook-lobby > button { width: 5.5em; } /* for either label, so that nothing moves under a finger */
.gamebook-lobby:not([data-joined]) > button { background: #1565c0; border-color: #1565c0; color: #fff; }
.gamebook-keyboard > button[aria-pressed="true"] { border-color: var(--accent); box-shadow: inset 0 0 0 1px var(--accent); }
.gamebook-keyboard > button[aria-pressed="true"]:focus { background: #1565c0; color: #fff; }
.gamebook-keyboard > button:focus-visible, .gamebook-lobby > :focus-visible, .gamebook-button:focus-visible, .gamebook-field > :focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
.gamebook :disabled { cursor: default; }
.gamebook-keyboard > span { opacity: 0.75; }
.gamebook[data-ended] :is([data-kind="control"], [data-kind="html"]), .gamebook[data-ended] > :is(.gamebook-keyboard, .gamebook-lobby) { opacity: 0.5; }
@media (any-pointer: coarse) {
  .gamebook :is(button, select, input:not([type="checkbox"]), .gamebook-field) { box-sizing: border-box; min-height: 44px; min-width: 44px; touch-action: manipulation; }
  .gamebook-field > [type="checkbox"] { flex: none; height: 24px; width: 24px; }
  .gamebook-code, .gamebook-caption { line-height: 50px; }
  .gamebook-grid:has([data-kind="control"]) { --narrowest: 50px; }
}
.gamebook-keyboard > button { scroll-margin-bottom: calc(var(--gamebook-pad-height, 0px) + 8px); }
.gamebook-pad {
  align-items: end;
  display: flex;
  gap: 12px;
  inset: auto max(12px, env(safe-area-inset-right)) max(12px, env(safe-area-inset-bottom)) max(12px, env(safe-area-inset-left));
  justify-content: space-between;
  pointer-events: none;
  position: fixed;
  z-index: 10000;
}
.gamebook-pad:has(~ .gamebook-pad) { display: none; }
.gamebook-pad > :first-child { display: grid; gap: 4px; grid-template-areas: ". up ." "left down right"; }
.gamebook-pad > :last-child { display: flex; flex-wrap: wrap-reverse; gap: 4px; justify-content: end; }
.gamebook-pad [data-key="ArrowUp"] { grid-area: up; }
.gamebook-pad [data-key="ArrowLeft"] { grid-area: left; }
.gamebook-pad [data-key="ArrowDown"] { grid-area: down; }
.gamebook-pad [data-key="ArrowRight"] { grid-area: right; }
.gamebook-pad button {
  background: rgb(55 62 72 / 80%);
  border: 1px solid rgb(255 255 255 / 35%);
  border-radius: 12px;
  color: #fff;
  font: 600 18px system-ui, sans-serif;
  height: 58px;
  min-width: 58px;
  padding: 0 14px;
  pointer-events: auto;
  touch-action: none;
  -webkit-tap-highlight-color: transparent;
  -webkit-user-select: none;
  user-select: none;
}
@media (max-height: 480px) {
  .gamebook-pad > :last-child { flex-direction: column-reverse; flex-wrap: wrap-reverse; justify-content: start; max-height: 70vh; }
  .gamebook-pad button { font-size: 16px; min-width: 48px; padding: 0 12px; }
}
.gamebook-pad button[data-held] { background: #1565c0; }
`;

/** Gives the page the widgets' rules, once. */
export const addStyle = styleSheet(css);
