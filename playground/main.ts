import { drawInKal } from './draw.ts'
import { drawInJavaScript, timed } from './mandelbrot.ts'
import type { View } from './mandelbrot.ts'
import { average } from './math.kal'

console.log(`average of 3.0 and 4.0: ${average(3, 4)}`)

const view: View = { width: 960, height: 600, left: -2.3, top: -1.05, step: 0.0035, limit: 256 }

function best(draw: (view: View, out: Uint16Array) => Uint16Array): [Uint16Array, number] {
  const out = new Uint16Array(view.width * view.height)
  return [out, Math.min(...[1, 2, 3].map(() => timed(() => draw(view, out))[1]))]
}

const [expected, javascript] = best(drawInJavaScript)
console.log(
  `\nMandelbrot, ${view.width} x ${view.height}:\n  JavaScript        ${javascript.toFixed(1).padStart(6)} ms`,
)
for (const [label, threads] of [['one thread', 1] as const, ['all cores', undefined] as const]) {
  const [counts, time] = best((_, out) => drawInKal(view, out, threads))
  if (counts.some((count, at) => count !== expected[at])) throw new Error('the results differ')
  console.log(`  .kal, ${label.padEnd(11)} ${time.toFixed(1).padStart(6)} ms  ${(javascript / time).toFixed(1)}x`)
}
