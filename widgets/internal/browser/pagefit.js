// Makes a game's pictures as large as the window allows, with all else of the game in sight.

/** A picture keeps this share of the height, however many controls it has. The rest then scroll. */
const leastShare = () => (innerHeight <= 480 ? 0.7 : 0.5);
const halvings = 9;

/**
 * @param {HTMLElement} main whose --scale is the style sheet's pixels for each unit of a picture
 * @returns {() => void} fits them again in the next frame
 */
export function keepFitted(main) {
  let request = 0;
  let width = 0;

  function fit() {
    request = 0;
    const pictures = /** @type {NodeListOf<HTMLElement>} */ (main.querySelectorAll('.game [data-kind="svg"]'));
    const heights = [...pictures].map(({ style }) => Number(style.getPropertyValue("--height")));
    const tallest = Math.max(0, ...heights.filter(Number.isFinite));
    if (document.body.dataset.view !== "game" || tallest === 0) return;
    const pad = Number.parseFloat(getComputedStyle(document.body).paddingBottom);
    const room = document.documentElement.clientHeight - pad - (main.getBoundingClientRect().top + scrollY);
    // Rows wrap as pictures grow, so only the layout knows how high the game is.
    let [fits, tooLarge] = [(leastShare() * room) / tallest, room / tallest];
    const scrolled = scrollY;
    for (let i = 0; i < halvings; i++) {
      const scale = (fits + tooLarge) / 2;
      main.style.setProperty("--scale", String(scale));
      if (main.getBoundingClientRect().height <= room) fits = scale;
      else tooLarge = scale;
    }
    main.style.setProperty("--scale", String(fits));
    if (scrollY !== scrolled) scrollTo(0, scrolled);
    // A phone that is turned would keep a scroll that suited its other shape.
    if (width !== 0 && width !== main.clientWidth) pictures[0].scrollIntoView({ block: "nearest" });
    width = main.clientWidth;
  }

  function fitSoon() {
    if (request === 0) request = requestAnimationFrame(fit);
  }

  const sizes = new ResizeObserver(fitSoon);
  sizes.observe(main);
  sizes.observe(document.body, { box: "border-box" }); // It grows by a banner, or a pad of keys.
  addEventListener("resize", fitSoon);
  return fitSoon;
}
