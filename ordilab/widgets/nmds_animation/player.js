// Joins the three plots to the clock, the pointer and the kernel.
import { crispCanvas, observeWidth, painter, themeColours, typedArray } from "../core/canvas.js";
import { drawCurve } from "./curve.js";
import { drawMap, nearest, placeOnMap } from "./map.js";
import { momentOf, readFilm } from "./moment.js";
import { clamp, makePanel } from "./panel.js";
import { drawShepard } from "./shepard.js";
import { computeSitePairs } from "./site_pairs.js";
import { makeTransport } from "./transport.js";

const MIN_ROW_WIDTH = 600; // below this, as on a phone, the three panels do not fit in one row

function render({ model, el }) {
  const screen = crispCanvas(830, 420);
  const { canvas } = screen;
  const canDrag = !model.get("is_standalone"); // the kernel computes the stress of a dragged site
  let film, panels, moment, drag, lastTick;
  let [time, playing, hover] = [0, false, { site: -1, pair: -1 }];

  function load() {
    film = readFilm(model.get("animation"));
    film.condensed = typedArray(Uint16Array, model.get("condensed"));
    layOutPanels(screen.width);
    [drag, hover] = [null, { site: -1, pair: -1 }];
    goTo(model.get("frame"));
  }

  // The map stays square. The other two panels share the width that it and their axes leave.
  function layOutPanels(width) {
    const { axes } = film;
    const isNarrow = el.classList.toggle("ol-narrow", width < MIN_ROW_WIDTH);
    const side = Math.min(376, isNarrow ? width - 1 : Math.round(0.453 * width));
    const [left, top, height] = isNarrow ? [0, side + 68, 170] : [side, 28, side - 28];
    const shepardWidth = Math.round((isNarrow ? 0.6 : 0.665) * (width - left - 108));
    const curveLeft = left + shepardWidth + 98;
    screen.resize(width, top + height + 44);
    panels = {
      map: makePanel(0, 28, side, side, ...film.window),
      shepard: makePanel(left + 50, top, shepardWidth, height, axes.dissimilarity.limits, axes.distance.limits),
      curve: makePanel(curveLeft, top, width - curveLeft - 10, height, axes.iteration.limits, axes.stress.limits),
    };
  }

  function goTo(frame) {
    [time, playing] = [clamp(frame, 0, film.nFrames - 1), false];
    paint.request();
  }

  function report() {
    model.set("frame", Math.floor(time));
    model.save_changes();
  }

  function advance(now) {
    // Never past the next iteration: on a slow machine the film slows down, and none is lost.
    time = Math.min(time + (Math.max(now - lastTick, 0) / 1000) * transport.speed(), Math.floor(time) + 1, film.nFrames - 1);
    lastTick = now;
    playing = time < film.nFrames - 1;
    if (playing) paint.request();
    else report();
  }

  function litUp() {
    const { first, second } = film;
    if (hover.pair >= 0) return { pair: hover.pair, pairs: [hover.pair], sites: [first[hover.pair], second[hover.pair]] };
    const sites = drag ? [drag.site] : hover.site >= 0 ? [hover.site] : model.get("selected_rows");
    const chosen = new Set(sites);
    const pairs = sites.length ? [...first.keys()].filter((pair) => chosen.has(first[pair]) || chosen.has(second[pair])) : [];
    return { pair: -1, pairs, sites };
  }

  const paint = painter((now) => {
    if (playing) advance(now);
    const [pen, lit] = [{ context: screen.context, ...themeColours() }, litUp()];
    moment = momentOf(film, time, drag);
    const allPairs = lit.pair < 0 && computeSitePairs(film, moment.points, lit.sites);
    lit.dots = allPairs || lit.pairs.map((pair) => [film.dissimilarities[pair], moment.lengths[pair]]);
    screen.clear();
    drawMap(pen, panels.map, film, moment, lit);
    drawShepard(pen, panels.shepard, film, moment, lit);
    drawCurve(pen, panels.curve, film, moment);
    transport.show(Math.floor(time), film.nFrames, playing);
    const detail = { frame: Math.floor(time), stress: moment.stress, sites: lit.sites, pairs: lit.dots.length };
    canvas.dispatchEvent(new CustomEvent("painted", { detail: { ...detail, siteAt, pairAt } }));
  });

  const transport = makeTransport({
    toggle() {
      if (playing) {
        goTo(Math.ceil(time));
        return report();
      }
      [time, playing, lastTick] = [time === film.nFrames - 1 ? 0 : time, true, performance.now()];
      paint.request();
    },
    step(by) {
      goTo(Math.floor(time) + by);
      report();
    },
    scrub: goTo,
    rest: report,
  });

  const siteAt = (site) => placeOnMap(panels.map, moment, site);
  const pairAt = (pair) => [panels.shepard.x(film.dissimilarities[pair]), panels.shepard.y(moment.lengths[pair])];

  function pointAt(pointer) {
    hover = {
      site: panels.map.holds(pointer) ? nearest(pointer, film.nSites, siteAt) : -1,
      pair: panels.shepard.holds(pointer) ? nearest(pointer, film.first.length, pairAt) : -1,
    };
    canvas.style.cursor = hover.site < 0 ? "" : canDrag ? "grab" : "pointer";
  }

  // One question at a time, so that a slow link never builds a queue.
  function ask(dropped) {
    drag.asked = drag.xy;
    drag.waiting = true;
    model.send({ frame: time, site: drag.site, xy: drag.xy, dropped });
  }

  canvas.onpointerdown = (event) => {
    if (drag || !moment || event.button) return;
    pointAt(screen.pointer(event));
    if (hover.site < 0) return pin([]);
    goTo(Math.floor(time));
    drag = { site: hover.site, xy: moment.place(hover.site), from: screen.pointer(event), held: true };
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    const pointer = screen.pointer(event);
    if (canDrag && drag?.held && (drag.asked || Math.hypot(pointer[0] - drag.from[0], pointer[1] - drag.from[1]) > 3)) {
      drag.xy = panels.map.toData(panels.map.keepWithin(pointer));
      if (!drag.waiting) ask(false);
    } else if (moment && !drag) pointAt(pointer);
    paint.request();
  };
  canvas.onpointerup = canvas.onpointercancel = () => {
    if (!drag?.held) return;
    drag.held = false;
    if (drag.asked) return ask(true);
    pin(model.get("selected_rows").includes(drag.site) ? [] : [drag.site]);
    drag = null;
    report();
  };
  canvas.onpointerleave = () => {
    hover = { site: -1, pair: -1 };
    paint.request();
  };

  function pin(sites) {
    model.set("selected_rows", sites);
    model.save_changes();
  }

  model.on("msg:custom", (verdict) => {
    if (!drag) return;
    Object.assign(drag, { verdict, waiting: false });
    if (drag.held && drag.asked !== drag.xy) ask(false);
    paint.request();
  });
  model.on("change:animation", load);
  model.on("change:frame", () => model.get("frame") === Math.floor(time) || goTo(model.get("frame")));
  model.on("change:selected_rows", paint.request);
  el.classList.add("ol-player");
  el.append(transport.bar, canvas);
  load();
  const stopObserving = observeWidth(el, (width) => {
    layOutPanels(width);
    paint.request();
  });
  return () => {
    stopObserving();
    paint.stop();
  };
}

export default { render };
