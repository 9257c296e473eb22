// Events on the global object, by which www/guard.ts and a release's own code speak.

/** A file of this release could not be had. */
export const MISSING = "regscope-missing";
/** The page is about to reload, for a new release. src/keep/mod.rs listens. */
export const UPDATING = "regscope-updating";
