// The numbers beside the cloud: the meter of variance, the covariance matrix, and the tooltip.
import { dot } from "./geometry.js";
import { element, numberWriter, percent, shortened, write } from "./words.js";

const variancesOf = (matrix) => matrix.map((row, i) => row[i]);
const totalOf = (numbers) => numbers.reduce((sum, value) => sum + value);

/** Like `numberWriter`, but a variance that is merely small is not written as zero. */
function varianceWriter(total) {
  const number = numberWriter(total);
  const hidden = (value) => value > total * 1e-14 && !Number(number(value));
  return (value) => (hidden(value) ? numberWriter(value)(value) : number(value));
}

/** The meter's heading, its large number and the line below it. */
function meterWords(scene, stage, variances) {
  const total = totalOf(variances);
  const number = varianceWriter(total);
  if (stage.axes === 1 || stage.axes === 2) {
    const axis = stage.axes - 1;
    const best = scene.shares[axis] - variances[axis] / total < 2e-4 * scene.shares[axis] + 1e-12;
    const left = totalOf(variances.slice(stage.axes));
    const words = `${number(variances[axis])} captured, ${number(left)} left in residuals`;
    return [
      best ? `Axis ${stage.axes} is at its best ✓` : `Variance on axis ${stage.axes}`,
      percent(variances[axis] / total),
      words,
    ];
  }
  if (stage.name === "dropped") {
    return [
      "Variance on the map",
      percent(1 - variances[2] / total),
      `${percent(variances[2] / total)} went with the third axis`,
    ];
  }
  return ["Total variance", number(total), variances.map(number).join(" + ")];
}

export function makeMeter() {
  const [heading, figure, detail] = ["heading", "figure", "detail"].map((name) => element("span", name));
  const parts = [0, 1, 2].map(() => element("i", "part"));
  const goal = element("b", "goal");
  const node = element(
    "div",
    "meter",
    element("div", "top", heading, figure),
    element("div", "bar", ...parts, goal),
    detail,
  );
  goal.title = "The most that this axis can capture";

  function show({ scene, stage, state, placed }, palette) {
    const variances = variancesOf(placed.matrix);
    meterWords(scene, stage, variances).forEach((words, i) => write([heading, figure, detail][i], words));
    parts.forEach(({ style }, i) => {
      style.width = percent(variances[i] / totalOf(variances));
      style.background = stage.axes ? palette.axes[i] : palette.site;
      style.opacity = stage.axes ? state.shown[i] * (i === 2 ? 1 - state.drop : 1) : 1 - 0.25 * i;
    });
    goal.hidden = stage.axes !== 1 && stage.axes !== 2;
    goal.style.left = percent(scene.shares[0] + (stage.axes === 2 ? scene.shares[1] : 0));
  }
  return { node, show };
}

export function makeMatrix() {
  const three = (tag) => [0, 1, 2].map(() => element(tag, ""));
  const [caption, across, down, cells] = [
    element("caption", "heading"),
    three("th"),
    three("th"),
    [0, 1, 2].map(() => three("td")),
  ];
  const rows = cells.map((row, i) => element("tr", "", down[i], ...row));
  const node = element("table", "matrix", caption, element("tr", "", element("th", ""), ...across), ...rows);

  function show({ stage, placed: { matrix } }, palette) {
    const variances = variancesOf(matrix);
    const [number, variance] = [numberWriter, varianceWriter].map((writer) => writer(totalOf(variances)));
    write(caption, stage.matrix);
    matrix.forEach((row, i) => {
      for (const header of [across[i], down[i]]) {
        write(header, stage.names[i]);
        header.classList.toggle("free", stage.axes > 0 && i >= stage.axes);
      }
      row.forEach((value, j) => {
        // The square root keeps a small covariance visible until it is really gone.
        const strength = Math.sqrt(Math.abs(value) / totalOf(variances));
        const own = !stage.axes ? palette.site : i < stage.axes ? palette.axes[i] : palette.muted;
        const shade = i === j ? 12 + 45 * strength : 95 * strength;
        write(cells[i][j], (i === j ? variance : number)(value));
        cells[i][j].style.background =
          `color-mix(in srgb, ${i === j ? own : palette.covariance} ${shade.toFixed(0)}%, transparent)`;
        cells[i][j].className = i === j ? "variance" : Number(number(Math.abs(value))) ? "" : "gone";
      });
    });
  }
  return { node, show };
}

export function makeTooltip() {
  const node = element("div", "tooltip");

  function show({ scene, stage, placed, hovered }) {
    node.hidden = !hovered.length;
    if (node.hidden) return;
    const [site] = hovered;
    const names = hovered
      .slice(0, 3)
      .map((row) => scene.sites[row])
      .join(", ");
    const lines = scene.variables.map((name, j) => [
      shortened(name, 24),
      String(Number(scene.values[site][j].toPrecision(6))),
    ]);
    placed.axes.slice(0, stage.axes).forEach((axis, i) => {
      const position = dot(placed.standing[site], axis) / stage.pose.unit;
      lines.push([stage.names[i], numberWriter(1 / stage.pose.unit)(position)]);
    });
    const title = element("b", "", hovered.length > 3 ? `${names} and ${hovered.length - 3} more` : names);
    node.replaceChildren(title, ...lines.flat().map((words) => element("span", "", words)));
  }
  return { node, show };
}
