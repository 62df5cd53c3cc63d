// The twin of `mandelbrot.kal` in plain JavaScript, to time it against.

export interface View {
  width: number
  height: number
  left: number
  top: number
  /** The distance between pixels. */
  step: number
  limit: number
}

export function mandelbrot(cx: number, cy: number, limit: number): number {
  let x = 0
  let y = 0
  let n = 0
  while (n < limit && x * x + y * y <= 4) {
    const next = x * x - y * y + cx
    y = 2 * x * y + cy
    x = next
    n++
  }
  return n
}

export function drawInJavaScript({ width, height, left, top, step, limit }: View, out: Uint16Array): Uint16Array {
  for (let row = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      out[row * width + column] = mandelbrot(left + column * step, top + row * step, limit)
    }
  }
  return out
}

export function timed<Result>(work: () => Result): [result: Result, milliseconds: number] {
  const started = performance.now()
  return [work(), performance.now() - started]
}
