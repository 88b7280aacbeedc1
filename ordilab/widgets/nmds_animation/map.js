// The map of the sites.
import { disc, stroke, write } from "./panel.js";

const MOST_NAMES = 30;

// A site that the solver flings out of view waits at the edge.
export function placeOnMap(panel, moment, site) {
  const [x, y] = moment.place(site);
  return panel.keepWithin([panel.x(x), panel.y(y)]);
}

export function drawMap(pen, panel, film, moment, lit) {
  const at = (site) => placeOnMap(panel, moment, site);
  const radius = Math.min(8, Math.max(2.5, 26 / film.nSites ** 0.35));
  write(pen, "The map", panel.left, 12, { size: 15, align: "left", bold: true });
  Object.assign(pen.context, { strokeStyle: pen.muted, lineWidth: 1 });
  pen.context.strokeRect(panel.left + 0.5, panel.top + 0.5, panel.width, panel.height);
  if (lit.pair >= 0) stroke(pen, lit.sites.map(at), film.colours.lit, 3);
  film.colours.sites.forEach((colour, site) => disc(pen, ...at(site), radius, colour, null, lit.sites.length ? 0.5 : 0.9));
  for (const site of lit.sites) disc(pen, ...at(site), radius + 2, film.colours.sites[site], pen.ink);

  const taken = [];
  for (const site of new Set([...lit.sites, ...(film.nSites <= MOST_NAMES ? film.names.keys() : [])])) {
    const [[x, y], name, bold] = [at(site), film.names[site], lit.sites.includes(site)];
    pen.context.font = `bold 14px ${pen.font}`;
    const half = pen.context.measureText(name).width / 2;
    const [across, up] = [half + radius + 3, radius + 10];
    const room = [[x + across, y], [x - across, y], [x, y - up], [x, y + up]].find(
      ([u, v]) =>
        panel.holds([u - half, v - 7]) &&
        panel.holds([u + half, v + 7]) &&
        taken.every(([a, b, other]) => Math.abs(u - a) > half + other || Math.abs(v - b) > 15),
    );
    if (!room) continue;
    taken.push([...room, half]);
    if (bold) {
      Object.assign(pen.context, { fillStyle: pen.paper, globalAlpha: 0.8 });
      pen.context.fillRect(room[0] - half - 1, room[1] - 8, 2 * half + 2, 16);
    }
    write(pen, name, ...room, { size: 14, bold });
  }
}

// The number of the nearest of `count` things within a finger's width of the pointer, or -1.
export function nearest([x, y], count, placeOf) {
  let [found, least] = [-1, 12];
  for (let number = 0; number < count; number++) {
    const [u, v] = placeOf(number);
    const gap = Math.hypot(u - x, v - y);
    if (gap < least) [found, least] = [number, gap];
  }
  return found;
}
