// A view as an anywidget. The kernel sends each frame, and Plotly when a chart first needs it.

function loadScript(source) {
  // A notebook may have RequireJS, which would take Plotly for itself.
  new Function("define", "module", "exports", source).call(window);
}

function render({model, el}) {
  const root = el.appendChild(element("div")), hiding = el.appendChild(element("style")), notice = element("p", {role: "alert"});
  const followTheme = () => {
    const [red, green, blue] = getComputedStyle(document.body).color.match(/\d+/g).map(Number);
    root.style.colorScheme = red + green + blue > 450 ? "dark" : "light";
  };
  const watching = setInterval(followTheme, 500);  // notebooks have no common event for a new theme
  followTheme();
  root.addEventListener("focusin", ({target}) => (target.dataset.lmSuppressShortcuts = "true"));  // or "x" would cut the cell
  let askedForPlotly = false, pending = 0, noKernel = "";
  const send = (message) => {
    try {
      model.send(message);
      root.ariaBusy = String(++pending > 0);
    } catch {
      el.prepend(Object.assign(notice, {textContent: noKernel}));
    }
  };
  const host = {
    embedded: true, can: () => true, act: (event) => send({event}),
    loadPlotly: () => window.Plotly || askedForPlotly || ((askedForPlotly = true), model.send({plotly: true})),
  };
  const receive = (reply) => {
    if (reply.plotly) return window.Plotly || loadScript(reply.plotly);
    if (reply.file && pending) saveFile(reply.file, [Uint8Array.from(atob(reply.content), (each) => each.charCodeAt(0))]);
    root.ariaBusy = String((pending = Math.max(0, pending - 1)) > 0);
    if (!reply.frame) return;
    noKernel = reply.words.noKernel;
    const isFirst = !root.children.length;
    drawFrame(root, JSON.parse(reply.frame), {...host, words: reply.words});
    if (isFirst) root.firstChild.open = true;
    hiding.textContent = `.${reply.still} {display: none}`;  // the picture that a saved notebook keeps
  };
  model.on("msg:custom", receive);
  send({});
  return () => (clearInterval(watching), model.off("msg:custom", receive));
}
