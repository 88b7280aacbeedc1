// Play, pause, step, scrub and speed. These are the page's own controls, so they work from the keyboard.

const SPEEDS = [1, 2, 5, 15, 60];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function makeTransport({ toggle, step, scrub, rest }) {
  const press = (text, title, onclick) =>
    element("button", { className: "jupyter-button widget-button", title, ariaLabel: title, onclick }, text);
  const play = press("", "Play", toggle);
  play.classList.add("mod-primary", "ol-play");
  const slider = element("input", { type: "range", min: 0, ariaLabel: "Iteration", onchange: rest });
  slider.oninput = () => scrub(Number(slider.value));
  const readout = element("output", {});
  const speed = element("select", { ariaLabel: "Speed" }, ...SPEEDS.map((rate) => new Option(`${rate} a second`, rate)));
  speed.value = 5;
  const buttons = [play, press("‹ Step", "Step back", () => step(-1)), press("Step ›", "Step forward", () => step(1))];
  const bar = element("div", { className: "ol-transport" }, ...buttons, slider, readout, speed);
  return {
    bar,
    speed: () => Number(speed.value),
    show(frame, nFrames, playing) {
      const word = playing ? "Pause" : frame === nFrames - 1 ? "Replay" : "Play";
      if (play.textContent !== word) Object.assign(play, { textContent: word, title: word, ariaLabel: word });
      Object.assign(slider, { max: nFrames - 1, value: frame });
      readout.value = `iteration ${frame} of ${nFrames - 1}`;
    },
  };
}
