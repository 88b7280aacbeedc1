// What the picture should show for the widget's traits, and the way there from what it shows now.
import { anglesOf, dot, frameOf, nearestTo } from "./geometry.js";

// On the way to the map the sites fall first, and then the camera rises.
const TO_MAP = { drop: [0, 0.5], azimuth: [0.4, 1], elevation: [0.4, 1], map: [0.4, 1] };
// Axis 1 settles before the sites slide along it.
const TO_DISC = { heading: [0, 0.5], tilt: [0, 0.5], onDisc: [0.4, 1] };

export const stageOf = (model) => model.get("scene").stages.find(({ name }) => name === model.get("stage"));

export function targetOf(model) {
  const { best, turn, disc } = model.get("scene");
  const stage = stageOf(model);
  const [azimuth, elevation] = model.get("views")[stage.viewpoint] ?? stage.view;
  const { shift, gain, origin, low, high, step, floor, covariance } = stage.pose;
  const is = (name) => Number(stage.name === name);
  const angles = [
    { heading: 0, tilt: 0, sweep: 0 },
    { ...anglesOf(model.get("aim")), sweep: 0 },
    { ...best, sweep: model.get("angle") },
    best,
  ][stage.axes];
  return {
    ...{ shift, gain, origin, low, high, step, floor, covariance, azimuth, elevation, disc, ...angles },
    shown: [1, 2, 3].map((axis) => Number(stage.axes >= axis)),
    aiming: is("axis 1"),
    onDisc: is("axis 2"),
    discShown: is("axis 2") + 0.6 * is("axis 3"),
    zoom: is("axis 2") ? Math.min(1.6, 0.9 / disc) : 1,
    turn: stage.turned ? turn : [0, 0, 0],
    turned: Number(stage.turned),
    drop: is("dropped"),
    map: is("dropped"),
  };
}

/** Glide to the traits' picture, turning each angle the short way round. What is `held` stays in the hand. */
export function followTraits(model, motion, held) {
  const [now, target] = [motion.now, targetOf(model)];
  // An axis is a line, so rather than swing it through half a turn, move its arrowhead to the other end.
  if (now.shown[0] && !now.turned && !held.size && dot(frameOf(now)[0], frameOf(target)[0]) < 0) {
    motion.jump({ heading: now.heading + 180, tilt: -now.tilt, sweep: -now.sweep });
  }
  const sweep = nearestTo(target.sweep, now.sweep, now.turned ? 360 : 180);
  if (sweep !== now.sweep && !held.has("sweep")) motion.jump({ sweep });
  for (const key of ["heading", "azimuth"]) target[key] = nearestTo(now[key], target[key]);
  for (const key of held) delete target[key];

  if (target.drop > now.drop) motion.glide(target, 2200, TO_MAP);
  else if (target.onDisc > now.onDisc) motion.glide(target, 2000, TO_DISC);
  else motion.glide(target, target.turned === now.turned ? 1300 : 2000);
}
