// The data that payload.py sends. Positions are pixels from the upper left corner of the view.

export type Point = [x: number, y: number];
export type Limits = [x: Point, y: Point];

/** A list of one value applies to every element. */
export interface MarkStyle {
  type: "points" | "paths" | "shapes" | "text";
  /** The directions in which the mark moves with a zoom or a pan. */
  follows: "xy" | "x" | "y" | "";
  colours: string[];
  opacities: number[];
  /** The diameter of a point, the width of a path, or the font size. */
  sizes: number[];
  key: string;
  ids: string[];
  tips: string[];
  selectable?: boolean;
  markers?: string[];
  /** For placed labels: the x, y pairs from which they keep their distance during a zoom. */
  anchors?: number[];
  filled?: boolean;
  dashes?: number[];
  corner_count?: number;
  text?: string[];
  align?: string;
  offset?: Point;
  bold?: boolean;
  italic?: boolean;
  upright?: boolean;
}

export interface Mark extends MarkStyle {
  xy: Float32Array;
}

export interface Frame {
  size: Point;
  area: [left: number, top: number, width: number, height: number];
  limits: Limits;
}

export interface Payload extends Frame {
  marks: (MarkStyle & { xy: DataView })[];
  /** The polygon of each marker but the circle, as x, y pairs for a radius of 1. */
  marker_vertices: Record<string, number[]>;
  rules: { key: string; axis: 0 | 1; position: number }[];
  /** The range of y without a zoom, or 0 if the view cannot be zoomed. */
  full_range: number;
  is_zoomed: boolean;
  /** The id of the last viewport message that the kernel handled. */
  request_id: number;
  animate: boolean;
  description: string;
}

export interface Traits {
  _payload: Payload | null;
  size: Point;
  tool: "click" | "box" | "lasso";
  selectable: string;
  draggable: string[];
}

/** An element under the pointer. A rule has `axis` instead of `mark`. */
export interface Hit {
  key: string;
  id: string | null;
  tip: string;
  mark?: Mark;
  index: number;
  axis?: 0 | 1;
}
