const FRAMES = { most: 60, still: 3 };

/**
 * Brings a line, or the match in it, to the middle of its log and into the window. Lines get their
 * height only once they are drawn, so this goes on until nothing moves. Returns how to stop it.
 */
export function reveal(scroller: HTMLElement, index: number, estimate: () => number): () => void {
  let [frame, tries, still] = [0, 0, 0];
  const step = (): void => {
    const before = scroller.scrollTop;
    const line = scroller.querySelector(`[data-index="${index}"]`);
    const wanted = line?.querySelector('mark') ?? line?.querySelector('a');
    if (wanted) {
      const down = wanted.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
      scroller.scrollTop += Math.round(down - scroller.clientHeight / 2);
      wanted.scrollIntoView({ block: 'nearest' });
    } else scroller.scrollTop = estimate();
    still = wanted && Math.abs(scroller.scrollTop - before) < 2 ? still + 1 : 0;
    if (still < FRAMES.still && ++tries < FRAMES.most) frame = requestAnimationFrame(step);
  };
  step();
  return () => cancelAnimationFrame(frame);
}
