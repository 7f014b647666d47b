const WITHIN_MS = 400;
const WITHIN_PX = 40;

/**
 * Drops the second half of every double tap within an element, whatever it lands on.
 * The first half may have put another button under the finger.
 */
export function ignoreDoubleTaps(host: EventTarget): void {
  let last: PointerEvent | undefined;
  let isSecondTouch = false;

  // A browser counts a mouse's clicks, but not every browser counts a finger's.
  const noteTouch = (down: PointerEvent) => {
    isSecondTouch =
      down.pointerType === "touch" &&
      last !== undefined &&
      down.timeStamp - last.timeStamp < WITHIN_MS &&
      Math.hypot(down.clientX - last.clientX, down.clientY - last.clientY) <
        WITHIN_PX;
    last = down.pointerType === "touch" ? down : undefined;
  };
  const drop = (click: MouseEvent) => {
    // A key press is a click with a count of 0.
    if (click.detail < (isSecondTouch ? 1 : 2)) return;
    click.preventDefault();
    click.stopPropagation();
  };
  host.addEventListener("pointerdown", noteTouch as EventListener, true);
  host.addEventListener("click", drop as EventListener, true);
}
