// What a random run has typed, and into which work. It knows nothing of how the page keeps things.
import { expect } from "@playwright/test";
import { marksIn, type Sight } from "./sight";

/** A work is what was opened. Pasting over its text gives it another program. */
interface Owner {
  work: number;
  program: number;
}

export class Ledger {
  /** What must still be reachable. Only the user's own Undo takes anything out. */
  readonly owed = new Set<string>();
  private readonly owners = new Map<string, Owner>();
  private count = 0;

  newId(): number {
    return ++this.count;
  }

  /** A new mark, as it is typed. The last letter ends the number. */
  mark(owner: Owner, isTyped = true): string {
    const mark = `zz${String(this.newId())}`;
    this.owners.set(mark, owner);
    if (isTyped) this.owed.add(mark);
    return `${mark}z`;
  }

  private ownersOf(marks: string[]): Owner[] {
    return marks.flatMap((mark) => this.owners.get(mark) ?? []);
  }

  /** The work in sight, if anything tells it. */
  workOf({ source, code, about, targets }: Sight): number | undefined {
    return this.ownersOf([...source, ...code, ...about, ...targets])[0]?.work;
  }

  /** An example has no mark, and its program goes by its work's number. */
  programOf({ source }: Sight, work: number): number {
    return this.ownersOf(source)[0]?.program ?? work;
  }

  /** Controls stay when another program is pasted, and so does code in an open editor. */
  expectOnly(work: number, sight: Sight): void {
    const program = this.programOf(sight, work);
    const isForeign = (mark: string) => this.owners.get(mark)?.work !== work;
    const isOfAnotherText = (mark: string) => isForeign(mark) || this.owners.get(mark)?.program !== program;
    const ofTheText = [...sight.source, ...sight.about, ...sight.ticks.flatMap(marksIn)];
    const leaked = [...ofTheText.filter(isOfAnotherText), ...[...sight.code, ...sight.targets].filter(isForeign)];
    expect(leaked, "marks of another work").toEqual([]);
  }
}
