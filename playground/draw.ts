import { pixel } from './mandelbrot.kal'
import type { View } from './mandelbrot.ts'

/** The same import is an addon in Node and WebAssembly in a browser. */
export function drawInKal({ width, left, top, step, limit }: View, out: Uint16Array, threads?: number): Uint16Array {
  return pixel.map({ length: out.length }, width, left, top, step, limit, { out, threads })
}
