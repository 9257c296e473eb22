// Programs of any length, for the tests of what the page does with long ones.

export function times(count: number, line: (index: string) => string): string[] {
  return Array.from({ length: count }, (_, index) => line(String(index)));
}

/** Quiet stretches of `quiet` lines, and between them humps where `hump0.p0` and its kin are live beside `k`. */
export function humps(regs: number, quiet: number, widths: number[]): string {
  const calm = times(quiet, () => "k = k * k");
  const hump = (width: number, at: number) => [
    ...times(width, (part) => `hump${String(at)}.p${part} = k + ${part}`),
    ...times(width, (part) => `k = k + hump${String(at)}.p${part}`),
    ...calm,
  ];
  return [`#! target=textbook allocator=ssa regs=${String(regs)}`, "in k", ...calm, ...widths.flatMap(hump), "ret k"].join("\n");
}
