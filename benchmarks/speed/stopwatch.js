// Times from an input event to the first animation frame whose pixels show its effect.
// Reading the pixels back makes the browser finish drawing, with Canvas2D and WebGL alike.
() => {
  const PATIENCE = 90_000;
  const copy = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const afterFrame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

  function pixels(selector) {
    const canvas = document.querySelector(selector);
    Object.assign(copy.canvas, { width: canvas.width, height: canvas.height });
    copy.drawImage(canvas, 0, 0);
    const cells = new Int32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
    let hash = 0;
    for (let i = 0; i < cells.length; i++) hash = (Math.imul(hash, 31) + cells[i]) | 0;
    return hash;
  }

  const markup = (selector) => document.querySelector(selector)?.outerHTML;

  async function watch(started, canvas, element) {
    const before = { pixels: canvas && pixels(canvas), markup: element && markup(element) };
    const start = await started;
    while (performance.now() - start < PATIENCE) {
      await afterFrame();
      if (element && [before.markup, undefined].includes(markup(element))) continue;
      if (!canvas || pixels(canvas) !== before.pixels) return performance.now() - start;
    }
    throw new Error("Nothing changed on the screen.");
  }

  window.stopwatch = {
    /** Resolves once the canvas has stood still for `quiet` milliseconds. */
    async settle(canvas, quiet) {
      for (let last = null, now = pixels(canvas); now !== last; now = pixels(canvas)) {
        last = now;
        await new Promise((done) => setTimeout(done, quiet));
        await afterFrame();
      }
    },
    /** `result` will be the time from the next `event` until `canvas` and `element` both differ. */
    arm(event, canvas, element) {
      const options = { capture: true, once: true };
      const started = new Promise((done, fail) => {
        addEventListener(event, (input) => done(input.timeStamp), options);
        setTimeout(() => fail(new Error(`No ${event} arrived.`)), PATIENCE);
      });
      this.result = watch(started, canvas, element);
    },
  };
}
