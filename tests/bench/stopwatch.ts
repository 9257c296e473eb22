// Times the page's answer to real input, from inside the page.
import type { Page } from "@playwright/test";

export interface Lap {
  /** From the input's own time stamp to the end of the last frame that it changed. */
  sinceInput: number;
  /** The same, from when the page was handed the input. */
  sinceHandled: number;
  /** Whether the page changed at all, and whether it compiled. */
  changed: boolean;
  compiled: boolean;
}

/** Runs in the page. It waits for an event, and then until the page has a result and is still. */
function watch(eventName: string): { lap: Promise<Lap> } {
  const STILL_FRAMES = 3;
  const isBusy = () => document.querySelector(".status")?.getAttribute("aria-busy") !== "false";
  // A message that is posted during a frame arrives after its style, layout and paint.
  const frameEnd = () =>
    new Promise<number>((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        port1.close();
        resolve(performance.now());
      };
      requestAnimationFrame(() => {
        port2.postMessage(null);
      });
    });
  let [changes, compiled] = [0, false];
  const observer = new MutationObserver((records) => {
    changes += records.length;
    compiled ||= records.some((record) => record.attributeName === "aria-busy");
  });
  const editors = [...document.querySelectorAll(".editor")].flatMap((editor) => editor.shadowRoot ?? []);
  for (const root of [document, ...editors]) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  const follow = async ({ timeStamp }: Event): Promise<Lap> => {
    const handled = performance.now();
    let [end, seen] = [handled, 0];
    for (let still = 0; still < STILL_FRAMES; still++) {
      const now = await frameEnd();
      if (changes > seen || isBusy()) [end, seen, still] = [now, changes, -1];
    }
    observer.disconnect();
    return { sinceInput: end - timeStamp, sinceHandled: end - handled, changed: changes > 0, compiled };
  };
  return {
    lap: new Promise((resolve) => {
      const begin = (event: Event) => {
        resolve(follow(event));
      };
      addEventListener(eventName, begin, { capture: true, once: true });
    }),
  };
}

/** Times what follows the first event of this name that `act` causes. */
export async function lap(page: Page, eventName: string, act: () => Promise<void>): Promise<Lap> {
  const watching = await page.evaluateHandle(watch, eventName);
  await act();
  const timed = await watching.evaluate(({ lap }) => lap);
  await watching.dispose();
  return timed;
}

/** The time from each frame to the next, while `act` runs. */
export async function frameTimes(page: Page, act: () => Promise<void>): Promise<number[]> {
  const recording = await page.evaluateHandle(() => {
    const recording = { starts: [] as number[], isOver: false };
    const frame = (start: number) => {
      recording.starts.push(start);
      if (!recording.isOver) requestAnimationFrame(frame);
    };
    requestAnimationFrame(frame);
    return recording;
  });
  await act();
  const starts = await recording.evaluate((recording) => Object.assign(recording, { isOver: true }).starts);
  return starts.slice(1).map((start, index) => start - (starts[index] ?? NaN));
}

/** The longest task on the main thread while `act` runs. Browsers report none under 50 ms. */
export async function longestTask(page: Page, act: () => Promise<void>): Promise<number> {
  const durations = await page.evaluateHandle(() => {
    const durations: number[] = [];
    const observer = new PerformanceObserver((tasks) => {
      durations.push(...tasks.getEntries().map((task) => task.duration));
    });
    observer.observe({ type: "longtask" });
    return durations;
  });
  await act();
  // The work is saved, and the old result is freed, after a pause.
  await page.waitForTimeout(1000);
  return Math.max(0, ...(await durations.jsonValue()));
}
