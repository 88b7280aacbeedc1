// Where the sites and the axes are in the scene at one moment.
import { BASIS, dot, frameOf, inFrame, mix, plus, times, turned } from "./geometry.js";

export const FIRST_REACH = 1.08;

export function placeAll(scene, state) {
  const frame = frameOf(state);
  const turn = (vector) => turned(vector, state.turn);
  const flat = ([x, y, z]) => [x, y, z * (1 - state.drop)];
  const axes = [frame[0], frame[1], times(frame[2], scene.handedness)].map(turn);
  const standing = scene.values.map((row) =>
    turn(row.map((value, j) => state.shift[j] + state.gain[j] * (value - scene.means[j]))),
  );
  const homes = standing.map(flat);
  const sites = homes.map((point) => plus(point, axes[0], -state.onDisc * dot(point, axes[0])));
  const mapReach = [scene.extent[0] * 1.04, scene.extent[1] * 1.04, 0];
  return {
    sites,
    homes,
    standing,
    axes,
    arrow: scene.arrow,
    reach: [FIRST_REACH, state.disc, state.disc].map((reach, i) =>
      mix(reach, mapReach[i], i < 2 ? state.map : state.drop),
    ),
    oldAxes: BASIS.map((vector) => flat(turn(vector))),
    floor: state.floor * (1 - state.drop),
    matrix: inFrame(state.covariance, frame),
  };
}

/** The two ends of the axis that the student can take hold of at this stage. */
export function handlesOf(placed, stage) {
  if (stage.axes !== 1 && stage.axes !== 2) return [];
  const axis = stage.axes - 1;
  return [1, -1].map((end) => ({ axis, end, point: times(placed.axes[axis], end * placed.reach[axis]) }));
}
