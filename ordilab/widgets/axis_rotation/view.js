// Puts the parts together. Motion stays in the browser; the kernel hears of it when the hand lets go.
import { crispCanvas, observeWidth, themeColours } from "../core/canvas.js";
import { cameraFor } from "./camera.js";
import { drawSpreads, drawSweep } from "./charts.js";
import { drawCloud } from "./cloud.js";
import { makeHandControls, makeStepper } from "./controls.js";
import { frameOf, wrapped } from "./geometry.js";
import { Motion } from "./motion.js";
import { Pen } from "./pen.js";
import { handlesOf, placeAll } from "./placing.js";
import { handleAt, listenToChart, listenToCloud, sitesAt } from "./pointer.js";
import { makeMatrix, makeMeter, makeTooltip } from "./readouts.js";
import { followTraits, stageOf, targetOf } from "./stages.js";
import { element, write } from "./words.js";

const SIDE_WIDTH = 280; // the readouts and the gap before them, as in style.css
const MIN_CLOUD_WIDTH = 300;
const CLOUD_HEIGHT = 410;
const CHART_TITLES = [
  "Sites along each variable",
  "Sites along axis 1",
  "Variance on axis 2 at each angle",
  "Sites along each new axis",
];

function actionsOn(model, motion, hand) {
  function save(traits) {
    Object.entries(traits).forEach(([name, value]) => model.set(name, value));
    model.save_changes();
  }
  return {
    goTo: (stage) => save({ stage }),
    hold(values) {
      Object.keys(values).forEach((key) => hand.holding.add(key));
      motion.jump(values);
    },
    release(key) {
      const { azimuth, elevation, sweep } = motion.now;
      if (key === "azimuth")
        save({ views: { ...model.get("views"), [stageOf(model).viewpoint]: [azimuth, elevation] } });
      else save(key === "sweep" ? { angle: wrapped(sweep, 180) } : { aim: frameOf(motion.now)[0] });
      hand.holding.clear();
      motion.repaint();
    },
    glide() {
      const { best } = model.get("scene");
      save(stageOf(model).axes === 1 ? { aim: frameOf(best)[0] } : { angle: wrapped(best.sweep, 180) });
    },
    resetView() {
      const views = { ...model.get("views") };
      delete views[stageOf(model).viewpoint];
      save({ views });
    },
    point(at) {
      hand.at = at;
      motion.repaint();
    },
    toggle(sites) {
      const before = model.get("rows");
      const others = before.filter((site) => !sites.includes(site));
      save({ rows: !sites.length ? [] : others.length < before.length ? others : [...before, ...sites] });
    },
  };
}

/** Everything that is drawn at one moment. */
function pictureOf(model, state, hand, { width, height }) {
  const [scene, stage] = [model.get("scene"), stageOf(model)];
  const camera = cameraFor(state, scene.extent, width, height);
  const placed = placeAll(scene, state);
  const spots = placed.sites.map(camera.project);
  const handles = handlesOf(placed, stage).map((handle) => ({ ...handle, spot: camera.project(handle.point) }));
  const pointing = hand.at && !hand.holding.size;
  const overHandle = pointing && handleAt(handles, hand.at);
  handles.forEach(
    (handle) => (handle.held = handle === overHandle || hand.holding.has(handle.axis ? "sweep" : "tilt")),
  );
  const hovered = pointing && !overHandle ? sitesAt(spots, hand.at) : [];
  const cursor = hand.holding.size ? "grabbing" : overHandle ? "move" : hovered.length ? "pointer" : "grab";
  const selected = new Set(model.get("rows").filter((row) => row < spots.length));
  return { scene, stage, state, camera, placed, spots, handles, hovered, cursor, selected };
}

function render({ model, el }) {
  const [cloud, chart] = [crispCanvas(550, CLOUD_HEIGHT), crispCanvas(268, 156)];
  const hand = { at: null, holding: new Set() };
  const motion = new Motion(targetOf(model), paint);
  const actions = actionsOn(model, motion, hand);
  const [stepper, hands] = [makeStepper(model.get("scene").stages, actions.goTo), makeHandControls(actions)];
  const [meter, matrix, tooltip] = [makeMeter(), makeMatrix(), makeTooltip()];
  const chartTitle = element("div", "heading");
  const reset = Object.assign(element("button", "reset", "Reset view"), { onclick: actions.resetView });
  let picture = pictureOf(model, motion.now, hand, cloud);

  function paint(state) {
    picture = pictureOf(model, state, hand, cloud);
    const { stage, scene, camera, cursor } = picture;
    const palette = { ...themeColours(), ...scene.colours };
    drawCloud(new Pen(cloud, palette), camera, picture);
    (stage.axes === 2 ? drawSweep : drawSpreads)(new Pen(chart, palette), picture);
    write(chartTitle, CHART_TITLES[stage.axes]);
    for (const part of [stepper, hands, meter, matrix, tooltip]) part.show(picture, palette);
    reset.hidden = !model.get("views")[stage.viewpoint];
    cloud.canvas.style.cursor = cursor;
    chart.canvas.style.cursor = stage.axes === 2 ? "ew-resize" : "";
    // A canvas has no elements to inspect, so say what is drawn where.
    cloud.canvas.picture = { ...picture, moving: motion.glides.size > 0 };
  }

  Object.assign(cloud.canvas, {
    className: "cloud",
    tabIndex: 0,
    ariaLabel: "The sites in three dimensions. Arrow keys orbit.",
  });
  chart.canvas.className = "chart";
  listenToCloud(cloud, () => picture, actions);
  listenToChart(chart, () => picture, actions);
  const left = element("div", "left", cloud.canvas, reset, tooltip.node, hands.node);
  const right = element("div", "right", meter.node, element("div", "", chartTitle, chart.canvas), matrix.node);
  const root = element("div", "ol-rotation mathjax_ignore tex2jax_ignore", stepper.node, element("div", "body", left, right));
  el.append(root);
  const stopResizing = observeWidth(el, (width) => {
    // On a phone, the readouts go below the cloud.
    const isNarrow = root.classList.toggle("narrow", width < SIDE_WIDTH + MIN_CLOUD_WIDTH);
    if (isNarrow) cloud.resize(width, Math.min(width, CLOUD_HEIGHT));
    else cloud.resize(width - SIDE_WIDTH, CLOUD_HEIGHT);
    motion.repaint();
  });

  let shownVariables = JSON.stringify(model.get("scene").variables);
  model.on("change:scene", () => {
    // Other variables make another cloud, with nothing to glide from.
    const before = shownVariables;
    shownVariables = JSON.stringify(model.get("scene").variables);
    if (shownVariables !== before) motion.jump(targetOf(model));
  });
  for (const trait of ["scene", "stage", "aim", "angle", "views"]) {
    model.on(`change:${trait}`, () => followTraits(model, motion, hand.holding));
  }
  model.on("change:rows", motion.repaint);
  motion.repaint();
  return () => {
    stopResizing();
    motion.stop();
  };
}

export default { render };
