// The variables' own axes, and the new axes that replace them.
import { mix, plus, times } from "./geometry.js";
import { shortened } from "./words.js";

const PIECES = 12;

/** A line as short pieces, each with its depth, so that it can pass behind some sites and before others. */
function rod(pen, project, from, to, colour, alpha, lineWidth) {
  if (alpha < 0.01) return [];
  const stops = Array.from({ length: PIECES + 1 }, (_, i) => project(plus(from, plus(to, from, -1), i / PIECES)));
  const pieces = stops.slice(1).map((end, i) => ({
    depth: (stops[i].depth + end.depth) / 2,
    draw() {
      pen.context.lineCap = "butt";
      pen.stroke([[stops[i], end]], colour, alpha, lineWidth * end.size ** 1.5);
      pen.context.lineCap = "round";
    },
  }));
  const tip = stops[PIECES];
  const head = () => pen.arrowhead(stops[0], tip, (7 + 2 * lineWidth) * tip.size, colour, alpha);
  return [...pieces, { depth: tip.depth, draw: head }];
}

/** On the map only the positive half of each old axis is left: the arrow of a biplot. */
function oldEnds(placed, state, j) {
  const ends = [state.low[j] * (1 - state.turned), mix(state.high[j], placed.arrow, state.turned)];
  return ends.map((length) => plus(state.origin, placed.oldAxes[j], length));
}

const oldStrength = (state) => mix(0.8 - 0.35 * state.shown[0] - 0.3 * state.onDisc, 0.85, state.turned);
const newStrength = (state, i) => state.shown[i] * (i === 2 ? 1 - state.drop : 1);
const newTip = (placed, state, i) => times(placed.axes[i], placed.reach[i] * state.shown[i]);

export function axisPieces(pen, { project }, placed, state) {
  return [0, 1, 2].flatMap((i) => {
    const tip = newTip(placed, state, i);
    return [
      ...rod(pen, project, ...oldEnds(placed, state, i), pen.palette.ink, oldStrength(state), 1.5),
      ...rod(pen, project, times(tip, -1), tip, pen.palette.axes[i], newStrength(state, i), 3 - state.map),
    ];
  });
}

export function drawAxisNames(pen, { project }, placed, state, scene, stage) {
  const centre = project(state.origin);
  for (let i = 0; i < stage.axes; i++) {
    const name = stage.turned ? scene.titles[i] : stage.names[i];
    const style = { colour: pen.palette.axes[i], alpha: newStrength(state, i), size: 15, bold: true };
    pen.label(name, centre, project(newTip(placed, state, i)), style, stage.axes === i + 1 ? 17 : 10);
  }
  scene.variables.forEach((name, j) => {
    const style = { alpha: Math.min(1, oldStrength(state) + 0.25), size: 15, bold: stage.axes === 0 };
    pen.label(shortened(name, 24), centre, project(oldEnds(placed, state, j)[1]), style);
  });
}

/** Numbers along the old axes until there are new ones, and along the new axes on the map. */
export function drawTicks(pen, { project }, placed, state, { pose }) {
  const unsettled = Math.abs(state.step / pose.step - 1) + Math.hypot(...plus(state.origin, pose.origin, -1));
  const settled = Math.max(0, 1 - 12 * unsettled);
  const rulers = [
    ...placed.oldAxes.map((direction, j) => [direction, state.low[j], state.high[j], 1 - state.shown[0]]),
    ...[0, 1].map((i) => [placed.axes[i], -placed.reach[i], placed.reach[i], state.map ** 4]),
  ];
  for (const [direction, low, high, strength] of rulers) {
    const alpha = settled * strength;
    const [from, to] = [low, high].map((length) => project(plus(state.origin, direction, length)));
    const length = Math.hypot(to.x - from.x, to.y - from.y);
    if (alpha < 0.05 || length < 30) continue;
    const side = to.x - from.x > 1 ? 1 : to.x - from.x < -1 ? -1 : Math.sign(to.y - from.y);
    const across = { x: (side * (from.y - to.y)) / length, y: (side * (to.x - from.x)) / length };
    for (const [at, words] of pose.ticks.filter(([at]) => at >= low && at < high - 0.04)) {
      const { x, y } = project(plus(state.origin, direction, at));
      const beside = (by) => ({ x: x + across.x * by, y: y + across.y * by });
      pen.stroke([[beside(-3), beside(3)]], pen.palette.ink, 0.7 * alpha);
      const place = beside(12 + Math.abs(across.x) * 3 * words.length);
      if (!pen.sitesUnder(words, place, {})) pen.textIfFree(words, place, { alpha: 0.75 * alpha });
    }
  }
}
