// Gives each notebook that runs on Gamebook the parts in this folder.

/** @import { Execute, Panel } from "./jupyter.js" */
import { guardGameCells } from "./enter.js";
import { serveGonbComms } from "./gonb.js";
import { kernelOf } from "./jupyter.js";
import { adoptOutput, removeDeadPrompts } from "./output.js";
import { offerPin } from "./pin.js";
import { keepPlace } from "./place.js";
import { runUpToStills } from "./stills.js";

/**
 * @typedef {object} App
 * @property {{execute: Execute}} commands
 * @property {{addWidgetExtension: (factory: string, extension: {createNew: (panel: Panel) => void}) => void}} docRegistry
 */

/** Resolves once a notebook has loaded and is one of ours, which it may become later. @param {Panel} panel */
async function untilOurs(panel) {
  await panel.context.ready;
  while ((kernelOf(panel)?.name ?? panel.model.defaultKernelName) !== "gamebook") {
    await new Promise((resolve) => panel.sessionContext.kernelChanged.connect(resolve));
  }
}

export const plugin = {
  id: "gamebook:notebook",
  autoStart: true,
  /** @param {App} app */
  activate(app) {
    const href = new URL("style.css", import.meta.url).href;
    document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));
    /** @type {Execute} */
    const execute = (command) => app.commands.execute(command);
    app.docRegistry.addWidgetExtension("Notebook", {
      createNew(panel) {
        untilOurs(panel).then(() => {
          panel.node.classList.add("gamebook-notebook");
          adoptOutput(panel);
          removeDeadPrompts(panel);
          guardGameCells(panel, execute);
          runUpToStills(panel, execute);
          offerPin(panel);
          keepPlace(panel);
          serveGonbComms(panel);
        });
      },
    });
  },
};
