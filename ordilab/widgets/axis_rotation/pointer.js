// What the pointer and the arrow keys do: orbit, aim, sweep, name and select.
import { sweepAngleAt } from "./charts.js";
import { anglesOf, frameOf, nearestTo, times, within } from "./geometry.js";
import { FIRST_REACH } from "./placing.js";

const DEGREES_PER_PIXEL = 0.45;
const ARROW_KEYS = { ArrowLeft: [-12, 0], ArrowRight: [12, 0], ArrowUp: [0, -12], ArrowDown: [0, 12] };

const apart = (spot, [x, y]) => Math.hypot(spot.x - x, spot.y - y);
export const handleAt = (handles, at) => handles.find(({ spot }) => apart(spot, at) < 22);

/** The site nearest to the pointer, and any others that lie exactly on it. */
export function sitesAt(spots, at) {
  const cost = (spot) => apart(spot, at) - 2 * spot.depth;
  const near = [...spots.keys()]
    .filter((i) => apart(spots[i], at) < 11)
    .sort((a, b) => cost(spots[a]) - cost(spots[b]));
  return near.filter((i) => apart(spots[i], [spots[near[0]].x, spots[near[0]].y]) < 0.01);
}

const orbited = ({ azimuth, elevation }, right, down) => ({
  azimuth: azimuth - right * DEGREES_PER_PIXEL,
  elevation: within(elevation + down * DEGREES_PER_PIXEL, -90, 90),
});

/** The end of axis 1 follows the pointer over a ball. Out past the rim and back, it comes round the other side. */
function aiming({ camera }, { end, point }) {
  let side = camera.sideOf(point);
  let wasPastRim = false;
  return (at) => {
    const tip = camera.onBall(...at, FIRST_REACH, side);
    const pastRim = Math.hypot(...tip) > FIRST_REACH + 1e-9;
    if (pastRim && !wasPastRim) side = -side;
    wasPastRim = pastRim;
    return anglesOf(times(tip, end));
  };
}

/** The end of axis 2 goes to the place on the disc's rim that is drawn nearest to the pointer. */
function sweeping({ camera, state }, { end }) {
  const rim = Array.from({ length: 720 }, (_, i) =>
    camera.project(times(frameOf({ ...state, sweep: i / 2 })[1], end * state.disc)),
  );
  return (at) => {
    const gaps = rim.map((spot) => apart(spot, at));
    return { sweep: nearestTo(state.sweep, gaps.indexOf(Math.min(...gaps)) / 2) };
  };
}

/** `begin(at)` gives the drag that starts there, as {move, end}, or nothing. */
function onDrag({ canvas, pointer }, begin) {
  let drag = null;
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || drag) return;
    drag = begin(pointer(event));
    if (drag) canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener(
    "pointermove",
    (event) => canvas.hasPointerCapture(event.pointerId) && drag?.move(pointer(event)),
  );
  canvas.addEventListener("lostpointercapture", () => {
    drag?.end();
    drag = null;
  });
}

export function listenToCloud(surface, picture, { hold, release, point, toggle }) {
  const { canvas, pointer } = surface;
  onDrag(surface, (start) => {
    const handle = handleAt(picture().handles, start);
    if (handle) {
      const follow = (handle.axis ? sweeping : aiming)(picture(), handle);
      const [right, down] = [handle.spot.x - start[0], handle.spot.y - start[1]];
      return {
        move: ([x, y]) => hold(follow([x + right, y + down])),
        end: () => release(handle.axis ? "sweep" : "heading"),
      };
    }
    const from = { ...picture().state };
    let moved = false;
    return {
      move([x, y]) {
        moved ||= apart({ x, y }, start) > 3;
        if (moved) hold(orbited(from, x - start[0], y - start[1]));
      },
      end: () => (moved ? release("azimuth") : toggle(sitesAt(picture().spots, start))),
    };
  });
  canvas.addEventListener("pointermove", (event) => point(pointer(event)));
  canvas.addEventListener("pointerleave", () => point(null));
  canvas.addEventListener("keydown", (event) => {
    if (!ARROW_KEYS[event.key]) return;
    event.preventDefault();
    event.stopPropagation();
    hold(orbited(picture().state, ...ARROW_KEYS[event.key]));
    release("azimuth");
  });
}

export function listenToChart(surface, picture, { hold, release }) {
  onDrag(surface, (start) => {
    if (picture().stage.axes !== 2) return null;
    const move = ([x]) => hold({ sweep: sweepAngleAt(x, surface.width) });
    move(start);
    return { move, end: () => release("sweep") };
  });
}
