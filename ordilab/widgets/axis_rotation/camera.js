// From the scene, which fits in a ball of radius 1, to pixels and back.
import { RADIAN, cross, dot, mix, plus, times } from "./geometry.js";

const PERSPECTIVE = 0.2;

export function cameraFor(state, mapExtent, width, height) {
  const [a, e] = [state.azimuth * RADIAN, state.elevation * RADIAN];
  const right = [Math.cos(a), Math.sin(a), 0];
  const toward = [Math.sin(a) * Math.cos(e), -Math.cos(a) * Math.cos(e), Math.sin(e)];
  const up = cross(toward, right);
  // One number of pixels serves every direction, so units are always equal.
  const forBall = Math.min(width / 2.6, height / 2.2) * state.zoom;
  const forMap = Math.min((width / 2 - 56) / mapExtent[0], (height / 2 - 44) / mapExtent[1]);
  const pixels = mix(forBall, forMap, state.map);
  const perspective = PERSPECTIVE * (1 - state.map);
  const [centreX, centreY] = [width / 2, height * mix(0.46, 0.5, state.map)];

  function project(point) {
    const depth = dot(point, toward);
    const size = 1 / (1 - depth * perspective);
    const x = centreX + dot(point, right) * pixels * size;
    return { x, y: centreY - dot(point, up) * pixels * size, depth, size };
  }

  /** The point under a pixel on the near (side 1) or far (side -1) half of a ball, or else on its rim. */
  function onBall(x, y, radius, side) {
    const onScreen = plus(times(right, (x - centreX) / pixels), up, (centreY - y) / pixels);
    const ray = plus(toward, onScreen, -perspective);
    const nearest = -dot(onScreen, ray) / dot(ray, ray);
    const middle = plus(onScreen, ray, nearest);
    const chord = Math.sqrt(Math.max(0, radius ** 2 - dot(middle, middle)) / dot(ray, ray));
    return plus(middle, ray, side * chord);
  }

  /** Which half of a ball about the origin holds `point`, as `onBall` divides it. */
  const sideOf = (point) => (dot(point, toward) >= perspective * dot(point, point) ? 1 : -1);

  return { project, onBall, sideOf, width, height };
}
