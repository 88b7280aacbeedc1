// Sphinx orders equal scores by title, which would put every numbered lab before the page on a topic.

Object.assign(/** @type {any} */ (globalThis).Scorer, {
  /** @param {[string, string, string, string, number]} result */
  score: ([docname, , , , score]) => (docname.startsWith("labs/") ? score - 1 : score),
});
