// Vectors and directions in three dimensions. Angles are in degrees.

export const RADIAN = Math.PI / 180;
export const BASIS = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const times = (a, k) => [a[0] * k, a[1] * k, a[2] * k];
export const plus = (a, b, k = 1) => [a[0] + b[0] * k, a[1] + b[1] * k, a[2] + b[2] * k];
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
export const mix = (a, b, share) => a + (b - a) * share;
export const within = (value, low, high) => Math.min(high, Math.max(low, value));
export const wrapped = (angle, period) => ((angle % period) + period) % period;

/** The angle that equals `angle`, give or take whole periods, and lies nearest to `near`. */
export const nearestTo = (near, angle, period = 360) => angle + period * Math.round((near - angle) / period);

/** Three axes at right angles. Heading and tilt aim the first; sweep rolls the others round it. */
export function frameOf({ heading, tilt, sweep }) {
  const [h, t, s] = [heading * RADIAN, tilt * RADIAN, sweep * RADIAN];
  const first = [Math.cos(t) * Math.cos(h), Math.cos(t) * Math.sin(h), Math.sin(t)];
  const level = [-Math.sin(h), Math.cos(h), 0];
  const second = plus(times(level, Math.cos(s)), cross(first, level), Math.sin(s));
  return [first, second, cross(first, second)];
}

export function anglesOf([x, y, z]) {
  return { heading: Math.atan2(y, x) / RADIAN, tilt: Math.atan2(z, Math.hypot(x, y)) / RADIAN };
}

/** `point` turned about the direction of `turn`, by its length in radians. */
export function turned(point, turn) {
  const angle = Math.hypot(...turn);
  if (angle < 1e-9) return point;
  const pivot = times(turn, 1 / angle);
  const round = plus(times(point, Math.cos(angle)), cross(pivot, point), Math.sin(angle));
  return plus(round, pivot, dot(pivot, point) * (1 - Math.cos(angle)));
}

/** A symmetric matrix, given as nine numbers, as it reads on the axes of `frame`. */
export function inFrame(matrix, frame) {
  const rows = [0, 3, 6].map((start) => matrix.slice(start, start + 3));
  return frame.map((a) =>
    frame.map((b) =>
      dot(
        a,
        rows.map((row) => dot(row, b)),
      ),
    ),
  );
}
