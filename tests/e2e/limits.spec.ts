// Input at and past the limits. A browser's stack is far smaller than a native thread's.
import { deflateRawSync } from "node:zlib";
import { expect, fragment, test } from "./fixtures";

const SOURCE_BYTES = 4 << 20;

const nest = (open: string, inner: string, close: string, depth: number): string =>
  open.repeat(depth) + inner + close.repeat(depth);
const glsl = (body: string, before = ""): string =>
  `#version 450\nin float x; out float y;\n${before}\nvoid main() { ${body} }`;
const wgsl = (body: string, before = ""): string =>
  `${before}\n@fragment fn main(@location(0) x: f32) -> @location(0) f32 { var y = x; ${body} return y; }`;
const numbered = (count: number, line: (number: string, next: string) => string): string =>
  Array.from({ length: count }, (_, index) => line(String(index), String(index + 1))).join("\n");

/** Each form, and how deep it may go. */
const NESTINGS: [string, number, (depth: number) => string][] = [
  ["IR blocks", 256, (depth) => nest("if x {\n", "out x\n", "}\n", depth)],
  ["IR operators", 256, (depth) => `y = ${nest("x | x ^ x & x == x < x << x + x * (", "x", ")", depth)}`],
  ["IR opcodes", 256, (depth) => `y = ${nest("max(x, ", "x", ")", depth)}`],
  ["TGSI", 256, (depth) => `FRAG\nDCL IN[0]\n${nest("IF IN[0].xxxx\n", "KILL\n", "ENDIF\n", depth)}END`],
  ["GLSL blocks", 250, (depth) => glsl(nest("if (x > 0.) {", "y = x;", "}", depth))],
  ["GLSL calls", 250, (depth) => glsl(`y = ${nest("abs(", "x", ")", depth)};`)],
  ["WGSL blocks", 126, (depth) => wgsl(nest("if x > 0.0 {", "y = 1.0;", "}", depth))],
  ["WGSL calls", 195, (depth) => wgsl(`y = ${nest("abs(", "x", ")", depth)};`)],
  [
    "WGSL declarations",
    2046,
    (depth) =>
      wgsl("y = c0;", `${numbered(depth, (n, next) => `const c${n} = c${next};`)} const c${String(depth)} = 1.0;`),
  ],
];

for (const [name, deepest, source] of NESTINGS) {
  test(`${name} nest up to their limit`, async ({ app, site }) => {
    await app.open(site + fragment({ source: source(deepest) }));
    await expect(app.verdict).toContainText("Checked");
    await app.paste(source(deepest + 10));
    await expect(app.verdict).toContainText(/Refused: line \d+: .*(nest|at most)/);
  });
}

test("a macro that expands without end is refused", async ({ app }) => {
  await app.paste(glsl("M0", numbered(60, (n, next) => `#define M${n} M${next} M${next}`)));
  await expect(app.verdict).toContainText("macros expand to more than");
});

test("too many instructions are refused", async ({ app, site }) => {
  await app.open(site + fragment({ source: "nop\n".repeat(500_001) }));
  await expect(app.verdict).toContainText("line 500001: a program may have at most 500000 instructions");
});

test("a link may inflate to the limit, and no further", async ({ app, site }) => {
  const source = (bytes: number): string => "ret 1\n".padEnd(bytes, `#${" ".repeat(98)}\n`);
  await app.open(site + fragment({ source: source(SOURCE_BYTES) }));
  await expect(app.verdict).toContainText("Checked");
  const huge = `#v1.${deflateRawSync(Buffer.alloc(256 << 20, " ")).toString("base64url")}`;
  for (const link of [fragment({ source: source(SOURCE_BYTES + 1) }), huge]) {
    await app.page.goto("about:blank");
    await app.open(site + link);
    await expect(app.page.getByRole("alert")).toContainText("4 MiB");
  }
});
