// A page with a game has two views: the game alone, and the notebook with the game in its place.
// The style sheet hides what a view lacks, so no widget is moved or shown twice. The address says which it is.

/** @import { Place } from "./pageplace.js" */
import { keepFitted } from "./pagefit.js";
import { passKeysToGame } from "./pagekeys.js";
import { currentPlace, goTo, keepPlace, targetOf } from "./pageplace.js";
import { inviteAgain } from "./rooms.js";

const template = /** @type {HTMLTemplateElement} */ (document.querySelector("template"));
const tools = /** @type {HTMLElement} */ (document.importNode(template.content, true).firstElementChild);

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (tools.querySelector(selector));

/**
 * @param {HTMLElement} button
 * @param {() => void} act
 */
function onPress(button, act) {
  // With the focus, it would get the next space that is meant for the game.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", act);
}

/** @param {HTMLElement} button */
function offerFullScreen(button) {
  button.hidden = !document.fullscreenEnabled;
  // All of the page, since a pad of keys lies outside the game.
  onPress(button, () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()));
  document.addEventListener("fullscreenchange", () => {
    button.textContent = document.fullscreenElement ? "Exit full screen" : "Full screen";
  });
}

/** @param {MouseEvent} event */
function followLink(event) {
  const href = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : null;
  if (!href || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const isOtherPage = /^(\.\/|[^/:#]+\.html)(#|$)/.test(href);
  if (!isOtherPage && !href.startsWith("#")) return;
  event.preventDefault();
  if (isOtherPage) location.assign(href);
  else if (href.startsWith("#second-tab=")) open(href, "_blank", "noopener");
  else targetOf(href)?.scrollIntoView();
}

/**
 * @param {HTMLElement} main
 * @returns {() => void} to be called when its sections have changed
 */
export function showViews(main) {
  const toggle = find("#view");
  const fit = keepFitted(main);
  /** Where the reader left the notebook. @type {Place | undefined} */
  let place;

  function refresh() {
    const hasGame = main.querySelector(".game") !== null;
    const hasNotebook = main.querySelector(":scope > :not(.game)") !== null;
    const isInvited = location.hash.startsWith("#room=");
    const wantsGame = location.hash === "" || isInvited || Boolean(targetOf(location.hash)?.matches(".game"));
    const isGame = hasGame && (wantsGame || !hasNotebook);
    document.body.dataset.view = isGame ? "game" : "notebook";
    if (!hasGame) tools.remove();
    else if (!tools.isConnected) document.querySelector("header")?.append(tools);
    find("#title").textContent = document.title;
    toggle.hidden = !hasNotebook;
    toggle.textContent = isGame ? "Notebook" : "Game";
    fit();
  }

  onPress(toggle, () => {
    const wasGame = document.body.dataset.view === "game";
    if (!wasGame) place = currentPlace();
    // Back still leads to where the visitor came from.
    history.replaceState(null, "", wasGame ? "#notebook" : location.pathname + location.search);
    if (!wasGame) inviteAgain();
    // Keys that scroll the notebook are not for the game.
    if (document.activeElement instanceof HTMLElement && main.contains(document.activeElement)) document.activeElement.blur();
    refresh();
    scrollTo(0, 0);
    if (wasGame && place) goTo(place);
  });
  addEventListener("hashchange", () => {
    refresh();
    targetOf(location.hash)?.scrollIntoView();
  });
  main.addEventListener("click", followLink);
  offerFullScreen(find("#full-screen"));
  passKeysToGame(main);
  keepPlace(main);
  return refresh;
}
