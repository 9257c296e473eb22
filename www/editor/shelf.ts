// The undo histories of texts that are not in an editor, so that Back returns to a text with its own.
import { historyField, undoDepth, redoDepth } from "@codemirror/commands";
import type { EditorState, Extension, Text } from "@codemirror/state";

const MOST = 20;

const shelf = new Map<string, { doc: Text; history: unknown }>();

export function shelve(owner: string, state: EditorState): void {
  if (undoDepth(state) + redoDepth(state) === 0) return;
  shelf.set(owner, { doc: state.doc, history: state.field(historyField) });
  for (const old of [...shelf.keys()].slice(0, -MOST)) shelf.delete(old);
}

/** A history is a list of changes to one text, and means nothing for another. */
export function unshelve(owner: string, doc: Text): Extension {
  const kept = shelf.get(owner);
  shelf.delete(owner);
  return kept?.doc.eq(doc) ? historyField.init(() => kept.history) : [];
}
