// Draw points, paths and shapes on a canvas.

/** @import { Theme } from "../canvas.js" */
/** @import { Frame, Mark, Point } from "./types.js" */

const SELECTION_COLOUR = "#d9a400";

/**
 * Return the value for element `index` from a list that has one value, or one for each element.
 * @template T
 * @param {T[]} values
 * @param {number} index
 */
export function getValue(values, index) {
  return values[values.length === 1 ? 0 : index];
}

/**
 * @param {string} colour A CSS colour, or the name of a theme colour.
 * @param {Theme} theme
 */
export function resolveColour(colour, theme) {
  return /** @type {Record<string, string>} */ (theme)[colour] ?? colour;
}

/**
 * Return whether a position lies within the plot area in the directions in which its mark moves.
 * @param {Mark} mark
 * @param {Frame} frame
 * @param {Point} pixel
 */
export function isInArea({ follows }, { area: [left, top, width, height] }, [x, y]) {
  const isInX = !follows.includes("x") || (x >= left - 1 && x <= left + width + 1);
  return isInX && (!follows.includes("y") || (y >= top - 1 && y <= top + height + 1));
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mark} mark
 * @param {Theme} theme
 * @param {Record<string, number[]>} markerVertices
 */
function paintPoints(context, mark, theme, markerVertices) {
  context.lineWidth = 1.5;
  let colour = "";
  for (let index = 0; index < mark.xy.length / 2; index++) {
    const [x, y, radius] = [mark.xy[2 * index], mark.xy[2 * index + 1], getValue(mark.sizes, index) / 2];
    context.globalAlpha = getValue(mark.opacities, index);
    if (colour !== getValue(mark.colours, index)) {
      colour = getValue(mark.colours, index);
      context.fillStyle = context.strokeStyle = resolveColour(colour, theme);
    }
    const vertices = markerVertices[getValue(mark.markers ?? [], index)];
    context.beginPath();
    if (vertices) {
      for (let offset = 0; offset < vertices.length; offset += 2) {
        context.lineTo(x + radius * vertices[offset], y + radius * vertices[offset + 1]);
      }
      context.closePath();
    } else context.arc(x, y, radius, 0, 2 * Math.PI);
    if (mark.filled) context.fill();
    else context.stroke();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mark} mark
 * @param {Theme} theme
 */
function paintPaths(context, mark, theme) {
  context.globalAlpha = mark.opacities[0];
  context.strokeStyle = resolveColour(mark.colours[0], theme);
  context.lineWidth = mark.sizes[0];
  context.lineJoin = "round";
  context.setLineDash(mark.dashes ?? []);
  context.beginPath();
  let isDrawing = false;
  for (let offset = 0; offset < mark.xy.length; offset += 2) {
    const [x, y] = [mark.xy[offset], mark.xy[offset + 1]];
    if (isDrawing) context.lineTo(x, y);
    else context.moveTo(x, y);
    isDrawing = Number.isFinite(x + y);
  }
  context.stroke();
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mark} mark
 * @param {Theme} theme
 */
function paintShapes(context, mark, theme) {
  const stride = 2 * (mark.corner_count ?? 1);
  for (let index = 0; index < mark.xy.length / stride; index++) {
    context.globalAlpha = getValue(mark.opacities, index);
    context.fillStyle = resolveColour(getValue(mark.colours, index), theme);
    context.beginPath();
    for (let offset = index * stride; offset < (index + 1) * stride; offset += 2) {
      context.lineTo(mark.xy[offset], mark.xy[offset + 1]);
    }
    context.fill();
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Mark[]} marks
 * @param {Frame} frame
 * @param {Theme} theme
 * @param {Record<string, number[]>} markerVertices
 */
export function paintMarks(context, marks, frame, theme, markerVertices) {
  const [left, top, width, height] = frame.area;
  for (const mark of marks) {
    if (mark.type === "text") continue;
    context.save();
    const [x0, clipWidth] = mark.follows.includes("x") ? [left - 1, width + 2] : [0, frame.size[0]];
    const [y0, clipHeight] = mark.follows.includes("y") ? [top - 1, height + 2] : [0, frame.size[1]];
    context.beginPath();
    context.rect(x0, y0, clipWidth, clipHeight);
    context.clip();
    if (mark.type === "points") paintPoints(context, mark, theme, markerVertices);
    else if (mark.type === "paths") paintPaths(context, mark, theme);
    else paintShapes(context, mark, theme);
    context.restore();
  }
}

/**
 * Draw the outline of a box, a lasso or a dragged rule.
 * @param {CanvasRenderingContext2D} context
 * @param {Point[]} polygon
 */
export function paintOutline(context, polygon) {
  context.save();
  context.beginPath();
  for (const [x, y] of polygon) context.lineTo(x, y);
  context.closePath();
  context.fillStyle = context.strokeStyle = SELECTION_COLOUR;
  context.lineWidth = 2;
  context.stroke();
  context.globalAlpha = 0.15;
  context.fill("evenodd");
  context.restore();
}
