// Times both ways off the main thread, so that panning stays smooth.
import { drawInKal } from '../draw.ts'
import { drawInJavaScript, timed } from '../mandelbrot.ts'
import type { View } from '../mandelbrot.ts'

addEventListener('message', ({ data: view }: MessageEvent<View>) => {
  const out = new Uint16Array(view.width * view.height)
  const best = (draw: () => unknown): number => Math.min(timed(draw)[1], timed(draw)[1])
  postMessage([best(() => drawInJavaScript(view, out)), best(() => drawInKal(view, out))])
})

// Each timing starts a new worker, so an edit need not reload the page on this one's account.
import.meta.hot?.accept('../draw.ts', () => {})
