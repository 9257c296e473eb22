// The bug report of a crash, and the way on when the page's own module has stopped. See src/crash.rs.
import { EditorView } from "@codemirror/view";
import { saveText } from "./export/save";

/** The part of `Work`, in src/state/work.rs, that matters here. */
interface Work {
  source?: string;
  allocated?: string | null;
  settings?: Record<string, string>;
  view?: object;
}

let version = "";
let latest = (): string => "";
let stopped = false;

export function watch(ownVersion: string, work: () => string): void {
  [version, latest] = [ownVersion, work];
  // A trap, or an exception that passes through the module, does not reach Rust's panic hook.
  const caught = (error: unknown): void => {
    if (error instanceof Error && error.stack?.includes("wasm-function")) stop(String(error));
  };
  // Not a listener, since CodeMirror hands what it catches only to this.
  window.onerror = (...[, , , , error]): void => {
    caught(error);
  };
  addEventListener("unhandledrejection", ({ reason }): void => {
    caught(reason);
  });
}

export function hasStopped(): boolean {
  return stopped;
}

/** Shows the report of a compiler that crashed. The page lives on. */
export function offer(message: string): void {
  const dialog = show("The compiler crashed", "The next edit starts it again.", message, currentWork());
  dialog.append(button("Close", dialog.close.bind(dialog)));
  dialog.onclose = dialog.remove.bind(dialog);
}

/** Saves what the editors hold, and takes the keyboard from a page that no longer answers. */
export function stop(message: string): void {
  if (stopped) return;
  stopped = true;
  // The view is left out, since it may be what crashed.
  const work = currentWork();
  const kept = { ...work, view: {}, own: true, entry: 0, fragment: null, fingerprint: null };
  const dialog = show("Regscope has stopped", save(kept), message, work);
  const restart = (next: object) => (): void => {
    history.pushState(JSON.stringify(next), "", location.href.split("#")[0]);
    location.reload();
  };
  dialog.append(button("Reload", location.reload.bind(location)), button("Start with an empty program", restart({})));
  dialog.onclose = dialog.showModal.bind(dialog);
}

/** Writes the history entry and a draft, as src/keep does, and says where the text is. */
function save(work: object): string {
  if (location.search.startsWith("?embed")) return "The link below holds your text.";
  const saved = Date.now();
  const draft = `regscope.draft.${String(saved)}`;
  try {
    history.replaceState(JSON.stringify({ ...work, draft, drafted: saved }), "", location.href.split("#")[0]);
    // Like the draft of a link, it is not what a new tab opens, since it may crash again.
    localStorage.setItem(draft, JSON.stringify({ saved, work: { ...work, draft, from_link: true } }));
    return "Your text is saved under Drafts, and a reload returns to it.";
  } catch {
    return "Your text could not be saved as a draft, but the link below holds it.";
  }
}

function currentWork(): Work {
  let work: Work;
  try {
    work = JSON.parse(latest()) as Work;
  } catch {
    work = JSON.parse((history.state as string | null) ?? "{}") as Work;
  }
  // The last keystroke may be what crashed, and then only the editor has it.
  for (const host of document.querySelectorAll(".editor")) {
    const editor = host.shadowRoot?.querySelector<HTMLElement>(".cm-editor");
    const text = editor && EditorView.findFromDOM(editor)?.state.doc.toString();
    if (text) work[host.matches(".own-text") ? "allocated" : "source"] = text;
  }
  return work;
}

async function report(message: string, { source = "", allocated, settings = {}, view }: Work): Promise<string> {
  const json = new Blob([JSON.stringify({ source, allocated, settings, view })]);
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate-raw"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join(""));
  const payload = base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const chosen = Object.entries(settings).map(([key, value]) => `${key}=${value.includes("{") ? "(edited)" : value}`);
  return [
    `Regscope ${version} in ${navigator.userAgent}`,
    message,
    `Settings: ${[...(/^#!.*/.exec(source) ?? []), ...chosen].join(" ") || "the defaults"}`,
    `Link: ${location.origin}${location.pathname}#v1.${payload}`,
  ].join("\n\n");
}

function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

function button(textContent: string, act: () => void): HTMLElement {
  const onclick = (): void => {
    act();
  };
  return element("button", { className: "quiet", textContent, onclick });
}

function show(title: string, advice: string, message: string, work: Work): HTMLDialogElement {
  const dialog = element("dialog", { className: "sheet", ariaLabel: title });
  const text = element("textarea", { readOnly: true, ariaLabel: "Bug report" });
  void report(message, work).then((made) => (text.value = made));
  const copy = button("Copy the report", (): void => {
    text.select();
    // Pages served over plain HTTP have no clipboard, and there the text is left selected.
    if (isSecureContext) void navigator.clipboard.writeText(text.value).then(() => (copy.textContent = "Copied"));
  });
  const keep = button("Save the report", (): void => {
    saveText("regscope-bug.txt", text.value);
  });
  const textContent = `This is a bug in Regscope. ${advice} Nothing has been sent: to report it, pass this on. Its link holds your program.`;
  dialog.append(element("h2", { textContent: title }), element("p", { textContent }), text, copy, keep);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
