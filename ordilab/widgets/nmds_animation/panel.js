// One of the three plots on the canvas: its place, its scales, its axes and its text.

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function makePanel(left, top, width, height, [x0, x1], [y0, y1]) {
  return {
    left,
    top,
    width,
    height,
    x: (value) => left + ((value - x0) / (x1 - x0)) * width,
    y: (value) => top + height - ((value - y0) / (y1 - y0)) * height,
    toData: ([x, y]) => [x0 + ((x - left) / width) * (x1 - x0), y0 + ((top + height - y) / height) * (y1 - y0)],
    keepWithin: ([x, y]) => [clamp(x, left + 5, left + width - 5), clamp(y, top + 5, top + height - 5)],
    holds: ([x, y]) => x >= left && x <= left + width && y >= top && y <= top + height,
  };
}

export function write(pen, text, x, y, { size = 13, align = "center", colour = pen.ink, bold = false, room } = {}) {
  const { context } = pen;
  context.font = `${bold ? "bold " : ""}${size}px ${pen.font}`;
  Object.assign(context, { textAlign: align, textBaseline: "middle", fillStyle: colour, globalAlpha: 1 });
  context.fillText(text, x, y, room);
}

export function stroke(pen, points, colour, width, opacity = 1) {
  const { context } = pen;
  Object.assign(context, { strokeStyle: colour, lineWidth: width, lineJoin: "round", globalAlpha: opacity });
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  context.stroke();
}

export function disc(pen, x, y, radius, colour, rim, opacity = 1) {
  const { context } = pen;
  Object.assign(context, { fillStyle: colour, strokeStyle: rim, lineWidth: 1.5, globalAlpha: opacity });
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
  if (rim) context.stroke();
}

export function drawAxes(pen, panel, xAxis, xTitle, yAxis, yTitle) {
  const { left, top, width, height } = panel;
  const bottom = top + height;
  stroke(pen, [[left, top], [left, bottom], [left + width, bottom]], pen.muted, 1);
  for (const [at, text] of xAxis.ticks) {
    stroke(pen, [[panel.x(at), bottom], [panel.x(at), bottom + 4]], pen.muted, 1);
    write(pen, text, panel.x(at), bottom + 14, { size: 12 });
  }
  for (const [at, text] of yAxis.ticks) {
    stroke(pen, [[left - 4, panel.y(at)], [left, panel.y(at)]], pen.muted, 1);
    write(pen, text, left - 7, panel.y(at), { size: 12, align: "right" });
  }
  write(pen, xTitle, left + width / 2, bottom + 33, { size: 14, room: width + 20 });
  pen.context.save();
  pen.context.rotate(-Math.PI / 2);
  write(pen, yTitle, -top - height / 2, left - 32, { size: 14 });
  pen.context.restore();
}

// Draws within the panel only.
export function clipped(pen, panel, draw) {
  pen.context.save();
  pen.context.beginPath();
  pen.context.rect(panel.left, panel.top, panel.width, panel.height);
  pen.context.clip();
  draw();
  pen.context.restore();
}
