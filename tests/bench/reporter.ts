// Prints the figures, and of Playwright's own news only the errors.
import type { Reporter, TestCase, TestError, TestResult } from "@playwright/test/reporter";

export default class Figures implements Reporter {
  private site = "";

  onTestBegin(test: TestCase): void {
    const site = test.parent.project()?.name ?? "";
    if (site !== this.site) console.log(`\n${site}`);
    this.site = site;
  }

  onStdOut(chunk: string | Buffer): void {
    process.stdout.write(chunk);
  }

  onTestEnd(test: TestCase, { errors }: TestResult): void {
    for (const error of errors) console.error(`${test.title} could not be measured: ${error.stack ?? ""}`);
  }

  onError(error: TestError): void {
    console.error(error.message);
  }
}
