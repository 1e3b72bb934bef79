// A widget for each kind of control. Each is built once, and `update` then follows its node. `set` takes a new value.

function element(tag, properties = {}, ...inner) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...inner);
  return made;
}

const labelled = (box, input) => (box.append(element("label", {}, element("span"), input)), input);

function nameControl(box, input, node) {
  const label = box.querySelector("span");
  Object.assign(label, {textContent: node.label, hidden: !node.labelled});
  input.ariaLabel = node.label;
  box.title = node.help ?? "";
  box.style.maxWidth = node.width ? `${node.width}px` : "";
}

function fillMenu(menu, choices, can) {
  const listed = JSON.stringify(choices);
  if (menu.listed !== listed) menu.replaceChildren(...choices.map(([value, label]) => new Option(label, value)));
  menu.listed = listed;
  for (const option of menu.options) option.disabled = !can(option.value);
}

function menuControl(box, set) {
  const menu = labelled(box, element("select", {onchange: () => set(menu.value)}));
  return (node, can) => {
    nameControl(box, menu, node);
    fillMenu(menu, node.choices, (value) => value === node.value || can(value));
    menu.value = node.value;
  };
}

function textControl(box, set) {
  // What is being typed, or waits for its answer, is never overwritten.
  let typing = false;
  const input = labelled(box, element("input", {type: "text", autocomplete: "off", spellcheck: false, enterKeyHint: "go"}));
  input.oninput = () => (typing = true);
  const send = () => typing && ((typing = false), set(input.value));
  input.onchange = send;
  input.onkeydown = ({key, isComposing}) => void (key === "Enter" && !isComposing && send());  // JupyterLab cancels Enter's change event
  return (node, can, host) => {
    nameControl(box, input, node);
    input.placeholder = node.hint;
    if (!typing) input.value = host.waiting?.[node.key] ?? node.value;
    input.readOnly = !typing && !can("");
  };
}

function buttonsControl(box, set, isTabs) {
  const group = element("div", {role: isTabs ? "tablist" : "group"});
  box.append(element("span"), group);
  group.onkeydown = ({key, target}) => ({ArrowRight: target.nextSibling, ArrowLeft: target.previousSibling})[key]?.focus();
  return (node, can) => {
    nameControl(box, group, {...node, labelled: node.labelled && !isTabs});
    while (group.children.length > node.choices.length) group.lastChild.remove();
    node.choices.forEach(([value, label], at) => {
      const button = group.children[at] ?? group.appendChild(element("button", isTabs ? {role: "tab"} : {})), chosen = value === node.value;
      Object.assign(button, {innerHTML: label, disabled: !chosen && !can(value), onclick: () => set(value)});
      button[isTabs ? "ariaSelected" : "ariaPressed"] = chosen;
    });
  };
}

function stepperControl(box, set) {
  const slider = labelled(box, element("input", {type: "range"}));
  return (node, can) => {
    nameControl(box, slider, node);
    const caption = () => {
      slider.ariaValueText = node.choices[slider.value][1];
      box.querySelector("span").textContent = `${node.label}: ${slider.ariaValueText}`;
    };
    slider.max = node.choices.length - 1;
    if (!slider.matches(":active")) slider.value = node.choices.findIndex(([value]) => value === node.value);
    Object.assign(slider, {oninput: caption, onchange: () => set(node.choices[slider.value][0])});
    slider.disabled = !node.choices.some(([value]) => value !== node.value && can(value));
    caption();
  };
}

function switchControl(box, set) {
  const input = labelled(box, element("input", {type: "checkbox", role: "switch", onchange: () => set(String(input.checked))}));
  return (node, can) => {
    nameControl(box, input, node);
    Object.assign(input, {checked: node.value === "true", disabled: !can(String(node.value !== "true"))});
  };
}

function severalControl(box, set) {
  const menu = labelled(box, element("select")), chips = box.appendChild(element("div"));
  return (node, can, host) => {
    const chosen = node.value.split(",").filter(Boolean), others = node.choices.filter(([value]) => !chosen.includes(value));
    nameControl(box, menu, node);
    fillMenu(menu, [["", host.words.add], ...others], (value) => !value || can(value));
    Object.assign(menu, {value: "", onchange: () => set([...chosen, menu.value].join())});
    chips.replaceChildren(...node.choices.filter(([value]) => chosen.includes(value)).map(([value, label]) => element("button", {
      textContent: `${label} ×`, ariaLabel: `${host.words.remove}: ${label}`, disabled: !can(""),
      onclick: () => set(chosen.filter((each) => each !== value).join()),
    })));
  };
}

const CONTROLS = {
  Menu: menuControl, ModelMenu: menuControl, Box: textControl, NumberBox: textControl, SentenceBox: textControl,
  Buttons: buttonsControl, Tabs: (box, set) => buttonsControl(box, set, true), Stepper: stepperControl, Switch: switchControl,
  Several: severalControl,
};
