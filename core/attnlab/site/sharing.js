// "Share": this view's link, its QR code, and an iframe with the figure alone.

function offerSharing(details, settingsNow) {
  const image = details.querySelector("img");
  details.refresh = details.ontoggle = async () => {
    if (!details.open) return;
    const settings = settingsNow(), link = withQuery("", settings), embedded = withQuery("", {...settings, embed: "true"});
    for (const box of details.querySelectorAll("textarea")) {
      box.value = box.dataset.template.replace("{link}", () => link).replace("{embedded}", () => embedded.replaceAll("&", "&amp;"));
      box.onfocus = () => box.select();
    }
    try {
      await loadScript("assets/qrcode.js");
      const code = window.qrcode(0, "L");
      code.addData(link);
      code.make();
      Object.assign(image, {src: code.createDataURL(6, 24), hidden: false});
    } catch {
      image.hidden = true;  // a site without the engine has no such script, and a very long link has no code
    }
  };
}
