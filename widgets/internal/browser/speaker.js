// Plays a speaker's tunes with Web Audio. Its view is the button that mutes them.

/** @import { View } from "./transport.js" */

/** @typedef {{wave: OscillatorType | "noise", hz: number, toHz: number, seconds: number, volume: number}} Note */
/** @typedef {{tunes?: {serial: number, notes: Note[]}[]}} State */

const storageKey = "gamebook.muted";
const attackSeconds = 0.004;
const silence = 0.001;
/** Leaves room for a few tunes at once. */
const masterVolume = 0.4;

/** The last tune that this tab has had of each speaker, which may have several views. @type {Map<string, number>} */
const heard = new Map();
/** Refreshes each button. @type {Set<() => void>} */
const buttons = new Set();

let muted = false;
try {
  muted = localStorage.getItem(storageKey) === "true";
} catch {
  // Storage is forbidden in some frames.
}

/** @type {{context: AudioContext, master: GainNode, noise: AudioBuffer} | undefined} */
let audio;

/** An iPhone's silent switch mutes Web Audio unless it counts as playback. @param {"playback" | "auto"} type */
function setAudioSession(type) {
  const { audioSession } = /** @type {{audioSession?: {type: string}}} */ (navigator);
  if (audioSession) audioSession.type = type;
}

function openAudio() {
  setAudioSession("playback");
  const context = new AudioContext();
  const master = new GainNode(context, { gain: masterVolume });
  master.connect(context.destination);
  const noise = context.createBuffer(1, context.sampleRate, context.sampleRate);
  noise.copyToChannel(Float32Array.from({ length: noise.length }, () => Math.random() * 2 - 1), 0);
  return { context, master, noise };
}

/** Some browsers start audio only within a gesture's own event. */
function unlock() {
  if (muted || buttons.size === 0 || navigator.userActivation?.hasBeenActive === false) return;
  audio ??= openAudio();
  if (audio.context.state !== "running") audio.context.resume();
}
for (const gesture of ["pointerup", "keydown"]) addEventListener(gesture, unlock, { capture: true });

/**
 * @param {NonNullable<typeof audio>} audio
 * @param {Note} note
 * @param {number} at
 */
function schedule({ context, master, noise }, { wave, hz, toHz, seconds, volume }, at) {
  const source = wave === "noise" ? new AudioBufferSourceNode(context, { buffer: noise, loop: true }) : new OscillatorNode(context, { type: wave });
  const tuned = source instanceof OscillatorNode ? source : source.connect(new BiquadFilterNode(context));
  const { frequency } = /** @type {OscillatorNode | BiquadFilterNode} */ (tuned);
  frequency.setValueAtTime(hz, at).exponentialRampToValueAtTime(Math.max(toHz, 1), at + seconds);
  const envelope = new GainNode(context, { gain: 0 });
  envelope.gain
    .setValueAtTime(0, at)
    .linearRampToValueAtTime(volume, at + Math.min(attackSeconds, seconds / 4))
    .setValueAtTime(volume, at + seconds / 3)
    .exponentialRampToValueAtTime(silence, at + seconds);
  tuned.connect(envelope).connect(master);
  source.start(at);
  source.stop(at + seconds);
  source.onended = () => envelope.disconnect();
}

/**
 * Plays the tunes that are new to this tab. Call it when a state arrives, since drawing may come much later.
 * @param {string} id
 * @param {State} state
 */
export function hear(id, { tunes = [] }) {
  for (const { serial, notes } of tunes) {
    if (serial <= (heard.get(id) ?? 0)) continue;
    heard.set(id, serial);
    if (muted || !(audio || navigator.userActivation?.hasBeenActive)) continue;
    audio ??= openAudio();
    let at = audio.context.currentTime;
    for (const note of notes) {
      if (note.hz > 0) schedule(audio, note, at);
      at += note.seconds;
    }
  }
}

/** @param {boolean} value */
function setMuted(value) {
  muted = value;
  if (muted) {
    audio?.context.close(); // which also ends what is playing
    audio = undefined;
    setAudioSession("auto"); // Other apps may play again.
  }
  for (const refresh of buttons) refresh();
}

addEventListener("storage", ({ key, newValue }) => key === storageKey && setMuted(newValue === "true"));

/**
 * @param {HTMLElement} parent
 * @param {(event: MouseEvent) => void} keepFocus
 * @returns {View}
 */
export function mountSpeaker(parent, keepFocus) {
  const button = parent.appendChild(document.createElement("button"));
  button.type = "button";
  button.className = "gamebook-button gamebook-speaker";
  const refresh = () => {
    button.textContent = muted ? "Unmute" : "Mute";
  };
  buttons.add(refresh);
  refresh();
  button.addEventListener("mousedown", keepFocus);
  button.addEventListener("keydown", (event) => (event.key === " " || event.key === "Enter") && !event.shiftKey && event.stopPropagation());
  button.addEventListener("click", () => {
    setMuted(!muted);
    unlock();
    try {
      localStorage.setItem(storageKey, String(muted));
    } catch {
      // Then it lasts until a reload.
    }
  });
  return {
    end() {
      button.disabled = true;
    },
    remove() {
      buttons.delete(refresh);
      button.remove();
    },
  };
}
