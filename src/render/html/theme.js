// The button that switches between dark and light.

function offerThemes() {
  const [button, { dataset }] = [byId("theme", HTMLButtonElement), document.documentElement];
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (dataset.theme ? dataset.theme === "dark" : prefersDark.matches);
  const update = () => {
    button.textContent = isDark() ? "Light theme" : "Dark theme";
    dispatchEvent(new Event("themechange"));
  };
  button.hidden = false;
  button.addEventListener("click", () => {
    dataset.theme = isDark() ? "light" : "dark";
    update();
  });
  prefersDark.addEventListener("change", update);
  // The plots are drawn in the theme's colours, and paper is light.
  /** @type {string | null} */
  let onScreen = null;
  const use = (/** @type {string} */ theme) => {
    dataset.theme = theme;
    update();
  };
  const prepare = () => {
    onScreen ??= dataset.theme ?? "";
    use("light");
  };
  const restore = () => {
    if (onScreen !== null) use(onScreen);
    onScreen = null;
  };
  aroundPrinting(prepare, restore);
  update();
}
