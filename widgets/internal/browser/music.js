// Plays the sound files of speakers: once, or as music in a loop.

import { fileAt } from "./assets.js";

/** @typedef {{context: AudioContext, master: GainNode}} Output */
/** @typedef {{serial: number, file: string, volume: number, paused: boolean}} Track */

/**
 * A track in this tab. `offset` is how far it had come at the time `since`.
 * @typedef {{output: Output, gain: GainNode, buffer?: AudioBuffer, source?: AudioBufferSourceNode, offset: number, since: number, paused: boolean}} Playing
 */

/** A change of volume takes about this long, so that it does not click. */
const fadeSeconds = 0.02;

/** @type {WeakMap<object, Promise<AudioBuffer | undefined>>} */
const decoded = new WeakMap();

/**
 * Returns the sound at a URL, or nothing if it cannot be played.
 * @param {AudioContext} context
 * @param {string} url
 * @param {(problem: string) => void} complain
 */
export async function soundAt(context, url, complain) {
  const file = fileAt(url);
  if (!file) return undefined; // The host has given a notice.
  if (!decoded.has(file)) decoded.set(file, context.decodeAudioData(file.bytes.slice().buffer).catch(() => undefined));
  const buffer = await decoded.get(file);
  if (!buffer) complain(`This browser cannot decode ${file.name}.`);
  return buffer;
}

/** @param {Output} output @param {AudioBuffer} buffer @param {number} volume @param {number} at */
export function playOnce({ context, master }, buffer, volume, at) {
  const source = new AudioBufferSourceNode(context, { buffer });
  const gain = new GainNode(context, { gain: volume });
  source.connect(gain).connect(master);
  source.onended = () => gain.disconnect();
  source.start(at);
}

/** Starts or stops the source, as the track needs. @param {Playing} playing */
function adjust(playing) {
  const { output, gain, buffer, source, paused } = playing;
  const now = output.context.currentTime;
  if (source && paused) {
    source.stop();
    Object.assign(playing, { source: undefined, offset: playing.offset + now - playing.since });
  } else if (buffer && !source && !paused) {
    playing.source = new AudioBufferSourceNode(output.context, { buffer, loop: true });
    playing.source.connect(gain);
    playing.source.start(0, playing.offset % buffer.duration);
    playing.since = now;
  }
}

/** The loops of one speaker. */
export class Music {
  /** @type {Map<string, Playing>} */
  playing = new Map();

  /**
   * Makes what plays match the tracks. With no output nothing plays.
   * @param {Output | undefined} output
   * @param {Track[]} tracks
   * @param {(problem: string) => void} complain
   */
  follow(output, tracks, complain) {
    const wanted = new Map(tracks.map((track) => [`${track.serial} ${track.file}`, track]));
    for (const [key, playing] of this.playing) {
      if (playing.output === output && wanted.has(key)) continue;
      adjust(Object.assign(playing, { paused: true }));
      playing.gain.disconnect();
      this.playing.delete(key);
    }
    if (!output) return;
    for (const [key, { file, volume, paused }] of wanted) {
      /** @type {Playing} */
      const playing = this.playing.get(key) ?? { output, gain: new GainNode(output.context, { gain: volume }), offset: 0, since: 0, paused };
      if (!this.playing.has(key)) {
        this.playing.set(key, playing);
        playing.gain.connect(output.master);
        soundAt(output.context, file, complain).then((buffer) => adjust(Object.assign(playing, { buffer })));
      }
      playing.gain.gain.setTargetAtTime(volume, output.context.currentTime, fadeSeconds);
      adjust(Object.assign(playing, { paused }));
    }
  }
}
