// The views repaint when JupyterLab's theme attribute changes, so change it along with the site's theme.

const darkScheme = matchMedia("(prefers-color-scheme: dark)");

function updateThemeName() {
  document.body.dataset.jpThemeName = `${document.body.dataset.theme} ${darkScheme.matches}`;
}

darkScheme.addEventListener("change", updateThemeName);
new MutationObserver(updateThemeName).observe(document.body, { attributeFilter: ["data-theme"] });
