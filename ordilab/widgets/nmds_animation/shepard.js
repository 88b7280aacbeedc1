// The Shepard plot: every pair of sites, and the monotone fit through them.
import { clipped, disc, drawAxes, stroke, write } from "./panel.js";

export function drawShepard(pen, panel, film, moment, lit) {
  const { context } = pen;
  const { dissimilarities, first, second, colours } = film;
  const few = moment.disparities.length > 0;
  const at = (pair) => [panel.x(dissimilarities[pair]), panel.y(moment.lengths[pair])];
  write(pen, "Shepard plot", panel.left, panel.top - 16, { size: 15, align: "left", bold: true });
  drawAxes(pen, panel, film.axes.dissimilarity, `${film.index} dissimilarity`, film.axes.distance, "distance on the map");
  clipped(pen, panel, () => {
    const colour = lit.sites.length && lit.pair < 0 ? colours.others : colours.pairs;
    if (few) {
      moment.disparities.forEach((fit, pair) => stroke(pen, [at(pair), [at(pair)[0], panel.y(fit)]], pen.muted, 1, 0.5));
      dissimilarities.forEach((_, pair) => disc(pen, ...at(pair), first.length < 100 ? 4 : 3, colour, null, 0.75));
    } else {
      const side = first.length > 4000 ? 2 : 3;
      Object.assign(context, { fillStyle: colour, globalAlpha: first.length > 4000 ? 0.3 : 0.5 });
      for (let pair = 0; pair < first.length; pair++) {
        context.fillRect(Math.round(panel.x(dissimilarities[pair]) - 1), Math.round(panel.y(moment.lengths[pair]) - 1), side, side);
      }
    }
    stroke(pen, Array.from(film.curveX, (x, step) => [panel.x(x), panel.y(moment.curve[step])]), colours.fit, 3);
    for (const [x, y] of lit.dots) disc(pen, panel.x(x), panel.y(y), few || lit.pair >= 0 ? 5.5 : 3, colours.lit, lit.dots.length < 40 ? pen.ink : null);
  });
  if (lit.pair >= 0) {
    const lines = [
      `${film.names[first[lit.pair]]} and ${film.names[second[lit.pair]]}`,
      `dissimilarity ${dissimilarities[lit.pair].toPrecision(3)}`,
      `distance ${moment.lengths[lit.pair].toFixed(2)}`,
    ];
    Object.assign(context, { fillStyle: pen.paper, globalAlpha: 0.85 });
    context.fillRect(panel.left + 2, panel.top, 175, 56);
    lines.forEach((line, row) => write(pen, line, panel.left + 8, panel.top + 10 + 18 * row, { align: "left", bold: !row, room: 190 }));
  }
}
