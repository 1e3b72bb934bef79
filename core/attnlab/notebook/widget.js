// A view as an anywidget. The kernel sends each frame, and Plotly when a chart first needs it.

function loadScript(source) {
  // A notebook may have RequireJS, which would take Plotly for itself.
  new Function("define", "module", "exports", source).call(window);
}

function render({model, el}) {
  const root = el.appendChild(element("div")), hiding = el.appendChild(element("style"));
  const [red, green, blue] = getComputedStyle(document.body).color.match(/\d+/g).map(Number);
  root.style.colorScheme = red + green + blue > 450 ? "dark" : "light";
  root.dataset.lmSuppressShortcuts = "true";
  let askedForPlotly = false, pending = 0;
  const send = (message) => ((root.ariaBusy = String(++pending > 0)), model.send(message));
  const host = {
    embedded: true, can: () => true, act: (event) => send({event}),
    loadPlotly: () => window.Plotly || askedForPlotly || ((askedForPlotly = true), model.send({plotly: true})),
  };
  const receive = (reply) => {
    if (reply.plotly) return window.Plotly || loadScript(reply.plotly);
    if (reply.file && pending) saveFile(reply.file, [Uint8Array.from(atob(reply.content), (each) => each.charCodeAt(0))]);
    root.ariaBusy = String((pending = Math.max(0, pending - 1)) > 0);
    if (!reply.frame) return;
    const isFirst = !root.children.length;
    drawFrame(root, JSON.parse(reply.frame), {...host, words: reply.words});
    if (isFirst) root.firstChild.open = true;
    hiding.textContent = `.${reply.still} {display: none}`;  // the picture that a saved notebook keeps
  };
  model.on("msg:custom", receive);
  send({});
  return () => model.off("msg:custom", receive);
}
