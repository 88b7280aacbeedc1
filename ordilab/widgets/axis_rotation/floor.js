// The floor under the cloud, with the sites' shadows: the eye's main cue to depth.
import { RADIAN, plus, times } from "./geometry.js";

const FLOOR_RADIUS = 1.12;

/** Points round the circle that two unit vectors span about `centre`. */
export function circleOf(centre, a, b, radius) {
  return Array.from({ length: 73 }, (_, i) =>
    plus(centre, plus(times(a, Math.cos(i * 5 * RADIAN)), b, Math.sin(i * 5 * RADIAN)), radius),
  );
}

export function drawFloor(pen, { project }, placed, state, radius) {
  const { ink } = pen.palette;
  const strength = 1 - 0.75 * state.onDisc;
  const rim = circleOf([0, 0, placed.floor], [1, 0, 0], [0, 1, 0], FLOOR_RADIUS).map(project);
  pen.fill(rim, ink, 0.04 * strength * (1 - state.map));

  const lines = [];
  for (const axis of [0, 1]) {
    const first = state.origin[axis] - state.step * Math.floor((state.origin[axis] + FLOOR_RADIUS) / state.step);
    for (let at = first; at < FLOOR_RADIUS; at += state.step) {
      const half = Math.sqrt(Math.max(0, FLOOR_RADIUS ** 2 - at ** 2)) + 2 * state.map;
      lines.push([-half, half].map((end) => project(axis ? [end, at, placed.floor] : [at, end, placed.floor])));
    }
  }
  pen.stroke(lines, ink, 0.1 * strength);

  const shadows = placed.homes.map(([x, y]) => project([x, y, placed.floor]));
  const squash = Math.max(0.2, Math.abs(Math.sin(state.elevation * RADIAN)));
  pen.dots(shadows, radius, pen.palette.shadow, 0.25 * strength * (1 - state.drop), squash);

  // Axis 1 casts a shadow too: it may look well aimed from here, and still miss the cloud's shadow.
  const ends = [-1, 1].map((end) => times(placed.axes[0], end * placed.reach[0] * state.shown[0]));
  const below = ends.map(([x, y]) => project([x, y, placed.floor]));
  pen.stroke([below], pen.palette.axes[0], 0.35 * state.aiming, 3);
  pen.stroke(
    ends.map((end, i) => [project(end), below[i]]),
    pen.palette.axes[0],
    0.4 * state.aiming,
    1,
    [2, 4],
  );
}
