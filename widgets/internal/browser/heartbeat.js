// The host takes a silent tab for closed, so a tab repeats what it holds.

const heartbeatMs = 4000;

/** What a transport fires at the window when the host may have let go of all that the tab held. */
export const reconnected = "gamebook-reconnected";

/**
 * Calls beat every few seconds, and leave when the page goes, until signal aborts.
 * @param {() => void} beat
 * @param {() => void} leave
 * @param {AbortSignal} signal
 */
export function keepAlive(beat, leave, signal) {
  const timer = setInterval(beat, heartbeatMs);
  signal.addEventListener("abort", () => clearInterval(timer));
  // The host waits longer for a tab that says it is hidden.
  document.addEventListener("visibilitychange", beat, { signal });
  addEventListener(reconnected, beat, { signal });
  addEventListener("pagehide", leave, { signal });
}
