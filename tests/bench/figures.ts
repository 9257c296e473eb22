// How a figure is summed up and printed.

export function percentile(samples: number[], percent: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil((samples.length * percent) / 100) - 1] ?? NaN;
}

export function counted(number: number): string {
  return number.toLocaleString("en", { maximumSignificantDigits: Math.abs(number) < 100 ? 3 : 21 });
}

/** Prints a figure beside the most that it may be. */
export function print(measure: string, figure: number, most: number | null, unit: string, note = ""): void {
  const shown = `${counted(figure < 100 ? figure : Math.round(figure))} ${unit}`.padStart(10);
  const verdict = most === null ? "" : `at most ${counted(most)} ${unit}`.padEnd(18) + (figure <= most ? "met   " : "MISSED");
  console.log(`${measure.padEnd(52)}${shown}   ${verdict}  ${note}`.trimEnd());
}

export function printPercentile(measure: string, samples: number[], most: number): void {
  const median = `median ${counted(Math.round(percentile(samples, 50)))} of ${String(samples.length)}`;
  print(`${measure}, p95`, percentile(samples, 95), most, "ms", median);
}

/** At 60 frames a second, rounded up. */
export const FRAME_MS = 17;
