// Names and numbers as text, and the elements that hold them. Text is never parsed as markup.

export const shortened = (name, most) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);
export const percent = (share) => `${(100 * Math.max(0, share)).toFixed(1)}%`;

/** Writes numbers of about the size of `typical` in three or four digits, and never as "-0.00". */
export function numberWriter(typical) {
  const size = Math.floor(Math.log10(typical || 1));
  const decimals = Math.max(0, size > 0 ? 3 - size : 2 - size);
  return (value) => {
    if (size > 4 || size < -3)
      return Math.abs(value) < typical * 1e-4 ? "0" : value.toExponential(1).replace(/^-/, "−");
    return value
      .toFixed(decimals)
      .replace(/^-(?=[0.]*$)/, "")
      .replace("-", "−");
  };
}

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** Setting the same text again would still make the browser lay out the page. */
export function write(node, words) {
  if (node.textContent !== words) node.textContent = words;
}
