// Places for the nodes of a graph. The same graph always gets the same picture.

const STEPS = 300;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const GRAVITY = 1.5;
const PULL = 0.45;

/** Fruchterman and Reingold's forces, with a pull to the centre that keeps separate groups in view. */
export function layOut(count, edges, width, height) {
  const points = Array.from({ length: count }, (_, i) => ({
    x: Math.sqrt(i) * Math.cos(i * GOLDEN_ANGLE),
    y: Math.sqrt(i) * Math.sin(i * GOLDEN_ANGLE),
  }));
  const stretch = Math.sqrt(width / height);
  const degrees = points.map(() => 0);
  for (const end of edges.flat()) degrees[end] += 1;

  for (let step = 0; step < STEPS; step++) {
    const moves = points.map(({ x, y }) => ({ x: (-GRAVITY * x) / stretch, y: -GRAVITY * y * stretch }));
    const push = (i, j, force) => {
      const [dx, dy] = [points[i].x - points[j].x, points[i].y - points[j].y];
      const distance = Math.hypot(dx, dy) || 0.01;
      const scale = force(distance) / distance;
      moves[i].x += dx * scale;
      moves[i].y += dy * scale;
      moves[j].x -= dx * scale;
      moves[j].y -= dy * scale;
    };
    for (let i = 0; i < count; i++) for (let j = 0; j < i; j++) push(i, j, (d) => 1 / d);
    // Dividing by degree stops a clique from shrinking to a dot.
    for (const [i, j] of edges) push(i, j, (d) => (-PULL * d * d) / Math.min(degrees[i], degrees[j]));
    const limit = 0.5 * (1 - step / STEPS);
    moves.forEach(({ x, y }, i) => {
      const scale = Math.min(1, limit / Math.hypot(x, y));
      points[i].x += x * scale;
      points[i].y += y * scale;
    });
  }
  const [xs, ys] = [
    spread(
      points.map((p) => p.x),
      width,
    ),
    spread(
      points.map((p) => p.y),
      height,
    ),
  ];
  return points.map((_, i) => ({ x: xs[i], y: ys[i] }));
}

function spread(values, length) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const scale = length / Math.max(high - low, 3); // Two or three nodes stay near each other.
  return values.map((value) => length / 2 + (value - (low + high) / 2) * scale);
}

/** For each list of boxes in turn, its first that overlaps no obstacle and no box chosen so far. */
export function firstFitting(choices, obstacles) {
  const taken = [...obstacles];
  const apart = (a, b) => a.x + a.w <= b.x || b.x + b.w <= a.x || a.y + a.h <= b.y || b.y + b.h <= a.y;
  return choices.map((boxes) => {
    const free = boxes.find((box) => taken.every((other) => apart(box, other)));
    if (free) taken.push(free);
    return free;
  });
}
