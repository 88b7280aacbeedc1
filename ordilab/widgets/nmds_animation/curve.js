// The fall of stress, drawn as far as the film has come.
import { disc, drawAxes, stroke, write } from "./panel.js";

export function drawCurve(pen, panel, film, moment) {
  const { stresses, colours } = film;
  const frame = Math.floor(moment.time);
  const at = (iteration, stress) => [panel.x(iteration), Math.max(panel.y(stress), panel.top)];
  write(pen, `Stress ${moment.stress.toFixed(4)}`, panel.left + panel.width, panel.top - 16, { size: 19, align: "right", bold: true, colour: colours.fit });
  drawAxes(pen, panel, film.axes.iteration, "iteration", film.axes.stress, "");
  const gliding = stresses[frame] + (moment.time - frame) * (stresses[Math.ceil(moment.time)] - stresses[frame]);
  const line = [...stresses.slice(0, frame + 1).map((stress, iteration) => at(iteration, stress)), at(moment.time, gliding)];
  if (moment.dragged) line.push(at(frame, moment.stress));
  stroke(pen, line, colours.fit, 3);
  for (const move of film.moves) if (move <= frame) disc(pen, ...at(move, stresses[move]), 5, colours.lit, pen.ink);
  disc(pen, ...line.at(-1), 6, moment.dragged ? colours.lit : colours.fit, pen.paper);
}
