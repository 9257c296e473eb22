// WGSL, GLSL and SPIR-V, and the picture.
import { example, expect, type Playground, test } from "./fixtures";

const TWO_ENTRIES = `@vertex fn place(@location(0) corner: vec4f) -> @builtin(position) vec4f { return corner * 2.0; }
@fragment fn paint(@builtin(position) at: vec4f) -> @location(0) vec4f {
  return vec4f(at.xy / 96.0, 0.0, 1.0);
}`;

const TINTED = `uniform float tint;
void main() {
  if (gl_FragCoord.x < 8.0) discard;
  gl_FragColor = vec4(gl_FragCoord.xy / 96.0, tint, 1.0);
}`;

/** A fragment shader that gives 0.25: each instruction is an opcode and its operands. */
function spirvModule(): Buffer {
  const main = [0x6e69616d, 0];
  // prettier-ignore
  const instructions = [
    [17, 1], [14, 0, 1], [15, 4, 1, ...main, 2], [16, 1, 7], [71, 2, 30, 0],
    [19, 3], [33, 4, 3], [22, 5, 32], [32, 6, 3, 5], [59, 6, 2, 3], [43, 5, 7, 0x3e800000],
    [54, 3, 1, 0, 4], [248, 8], [62, 2, 7], [253], [56],
  ];
  const words = instructions.flatMap(([opcode = 0, ...rest]) => [((rest.length + 1) << 16) | opcode, ...rest]);
  return Buffer.from(new Uint32Array([0x07230203, 0x10000, 0, 9, 0, ...words]).buffer);
}

async function drawn(app: Playground): Promise<void> {
  await expect(app.page.locator(".picture")).toHaveAttribute("aria-busy", "false", { timeout: 45_000 });
}

function image(app: Playground, title: string) {
  return app.page.getByRole("img", { name: title });
}

async function colour(app: Playground, title: string, column: number, row: number): Promise<number[]> {
  await drawn(app);
  return image(app, title).evaluate(
    (canvas: HTMLCanvasElement, at) => [...(canvas.getContext("2d")?.getImageData(at.column, at.row, 1, 1).data ?? [])],
    { column, row },
  );
}

test("the front end loads on first use, once", async ({ app }) => {
  const loads: string[] = [];
  app.page.on("request", (request) => request.url().includes("shaders_bg.wasm") && loads.push(request.url()));
  await app.page.reload();
  await app.openExample("Phong");
  expect(loads).toHaveLength(0);
  await app.paste(example("shaders/marble.frag"));
  await expect(app.verdict).toHaveClass(/right/);
  await app.button("All allocators").click();
  await expect(app.page.getByRole("row", { name: "Linear scan" })).toContainText("checked");
  expect(loads).toHaveLength(1);
});

test("a front end that does not load is reported, and the next edit tries again", async ({ visitor, site }) => {
  await visitor.open(site);
  await visitor.page.route(/shaders_bg/, (route) => route.abort(), { times: 1 });
  await visitor.paste(TINTED);
  await expect(visitor.verdict).toContainText("could not be loaded");
  await visitor.paste(`${TINTED}\n`);
  await expect(visitor.verdict).toHaveClass(/right/);
});

test("a shader's errors show in place, and its names link to values", async ({ app }) => {
  await app.paste(TINTED.replace("tint, 1.0", "tnit, 1.0"));
  await expect(app.verdict).toContainText("Refused: line 4");
  await expect(app.editor.locator(".cm-lintRange-error")).toHaveText("tnit");
  await app.paste(TINTED);
  await app.editor.locator(".name", { hasText: "gl_FragCoord.x" }).first().click();
  await expect(app.why).toContainText("gl_FragCoord.x is live");
});

test("an entry point can be picked, and only a fragment shader has a picture", async ({ app }) => {
  await app.paste(TWO_ENTRIES);
  await expect(app.language).toHaveValue("wgsl");
  await expect(app.pane("Input")).toContainText("vertex shader");
  await expect(app.button("Picture")).toHaveCount(0);
  await app.page.getByRole("combobox", { name: "Entry point" }).selectOption("paint");
  await app.button("Picture").click();
  // WGSL counts rows from the top.
  expect(await colour(app, "Final code", 95, 0)).toEqual([254, 1, 0, 255]);
  await app.paste(TINTED);
  await expect(app.language).toHaveValue("glsl");
  await expect(app.pane("Input")).toContainText("fragment shader");
});

test("a file's extension gives the stage, and SPIR-V is disassembled", async ({ app }) => {
  await app.openFile("empty.comp", Buffer.from("void main() {}"));
  await expect(app.language).toHaveValue("glsl");
  await expect(app.pane("Input")).toContainText("compute shader");
  await app.openFile("cut.spv", spirvModule().subarray(0, 10));
  await expect(app.page.getByRole("alert")).toContainText("cut.spv did not open: this is not a whole SPIR-V");
  await app.openFile("grey.spv", spirvModule());
  await expect(app.editor).toContainText("OpEntryPoint Fragment");
  await app.button("Picture").click();
  expect(await colour(app, "Final code", 3, 3)).toEqual([64, 64, 64, 255]);
});

test("a picture follows its inputs and uniforms, and travels in a link", async ({ app, visitor }) => {
  await app.paste(TINTED);
  await app.button("Picture").click();
  await app.page.getByLabel("tint", { exact: true }).fill("red");
  await expect(app.pane("Allocated")).toContainText("tint takes a number");
  await app.page.getByLabel("tint", { exact: true }).fill("0.2");
  // GLSL counts rows from the bottom.
  expect(await colour(app, "As read", 95, 0)).toEqual([254, 254, 51, 255]);
  expect(await colour(app, "As read", 7, 0)).toEqual([0, 0, 0, 0]);
  await app.page.getByLabel("gl_FragCoord.y", { exact: true }).fill("96..0 in x");
  expect(await colour(app, "Final code", 95, 0)).toEqual([254, 1, 51, 255]);
  await visitor.open(await app.share());
  expect(await colour(visitor, "Final code", 95, 0)).toEqual([254, 1, 51, 255]);
  // The last good picture outlasts an error.
  await visitor.paste(`${TINTED}}`);
  await expect(visitor.verdict).toHaveClass(/refused/);
  await expect(visitor.pane("Allocated")).toContainText("All 9216 pixels agree");
});

test("with a hazard rule off the picture breaks, and a pixel's run leads to the line", async ({ app }) => {
  await app.openExample("Tunnel");
  const pane = app.pane("Allocated");
  const right = await colour(app, "Final code", 20, 20);
  await expect(pane).toContainText("All 9216 pixels agree");
  await app.button(/\(sy\)/).click();
  await expect(pane).toContainText(/\d+ of 9216 pixels differ/);
  expect(await colour(app, "As read", 20, 20)).toEqual(right);
  expect(await colour(app, "Final code", 20, 20)).not.toEqual(right);
  expect(await colour(app, "Differences", 20, 20)).toEqual([255, 0, 200, 255]);
  await image(app, "Final code").click({ position: { x: 30, y: 30 } });
  const run = app.pane("The pixel's run");
  await expect(run).toContainText("differs");
  await expect(run).toContainText("did not wait");
  await app.expectAccessible();
  const heading = await run.getByRole("heading").innerText();
  await image(app, "Final code").press("ArrowRight");
  await expect(run.getByRole("heading")).not.toHaveText(heading);
  await run.getByRole("button", { name: "Show the line" }).first().click();
  await expect(pane.locator(".line.lit-line")).toHaveCount(1);
});

test("an edit stops a picture that would never end", async ({ app }) => {
  await app.paste("void main() { float x = 0.0; while (gl_FragCoord.x > x) x = sin(x) - 2.0; gl_FragColor = vec4(x); }");
  await app.button("Picture").click();
  await expect(app.pane("Allocated")).toContainText("did not finish");
  await app.paste(example("mesa/phong.tgsi"));
  await expect(app.pane("Allocated")).toContainText("All 9216 pixels agree");
});
