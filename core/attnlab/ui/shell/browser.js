// What every page needs from the browser itself. It runs once in a tab.

if (!window.labStarted) {
  window.labStarted = true;
  const idle = () => document.querySelector("ST_IDLE");

  // History. Streamlit adds an entry for every key that changes. Keep one for each page, or each step of a lesson.
  const placeOf = (address) => {
    const {pathname, searchParams: query} = new URL(address);
    return query.has("lesson") ? `${query.get("lesson")} ${Number(query.get("beat")) >> 1}` : pathname;
  };
  let settled = location.href, settling;
  const settle = () => {
    if (!idle()) return void (settling = setTimeout(settle, 100));
    const now = location.href;
    if (placeOf(now) !== placeOf(settled)) {
      history.replaceState(history.state, "", settled);
      if (now.includes("lesson=")) document.querySelector("ST_MAIN").scrollTo(0, 0);  // where the question is
      History.prototype.pushState.call(history, history.state, "", now);
    }
    settled = now;
  };
  history.pushState = (state, title, address) => {
    history.replaceState(state, title, address);
    clearTimeout(settling);
    settling = setTimeout(settle, 100);
  };
  addEventListener("popstate", () => (settled = location.href));

  // Presses. Streamlit merges clicks that come during one run, so each waits until the last has had its effect.
  const presses = [];
  const buttonOf = (name) => document.querySelector(`.st-key-${name} button, .st-key-${name}_figure button`);
  const shown = () => [...document.querySelectorAll(".lesson")].map((each) => each.textContent).join() || location.search;
  const pause = () => new Promise((resolve) => setTimeout(resolve, 50));
  const press = async (name) => {
    if (presses.push(name) > 1) return;
    for (; presses.length; presses.shift()) {
      while (!idle()) await pause();  // or the click would carry the widgets of the page that is leaving
      const before = shown(), button = document.querySelector(`.st-key-${presses[0]} button`) ?? buttonOf(presses[0]);
      if (!button || button.disabled) continue;
      button.click();
      for (let quiet = 0; shown() === before && quiet < 30; quiet = idle() ? quiet + 1 : 0) await pause();
      await pause();
    }
  };
  // A clicker sends Page Down and Page Up, or the arrows. An arrow belongs to whatever control has the focus.
  const NAMES = {PageDown: "next", ArrowRight: "next", PageUp: "back", ArrowLeft: "back", Escape: "leave"};
  document.addEventListener("keydown", (event) => {
    const name = NAMES[event.key];
    const busy = event.target.closest?.("input, textarea, [role=tab], [role=slider], [role=radio], [role=listbox]");
    if (!name || !(buttonOf(name) || presses.length) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (busy && !event.key.startsWith("Page")) return;
    event.preventDefault();
    if (!event.repeat) name === "leave" ? buttonOf(name)?.click() : press(name);
  }, true);
  document.addEventListener("click", (event) => {
    const name = ["next", "back"].find((each) => event.target.closest?.(`.st-key-${each} button`));
    if (!name || !event.isTrusted) return;
    event.stopPropagation();
    press(name);
  }, true);

  // On a phone the menu covers the page, so it starts closed, and closes when a page is chosen.
  const closeMenu = () => {
    const open = document.querySelector("ST_OPEN_SIDEBAR");
    if (innerWidth <= 768) open?.querySelector("ST_SIDEBAR_CLOSER button")?.click();
  };
  document.addEventListener("click", (event) => {
    if (event.target.closest?.("ST_SIDEBAR_LINK")) setTimeout(closeMenu);
  }, true);
  closeMenu();
}
