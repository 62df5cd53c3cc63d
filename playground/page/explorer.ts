import type { drawInKal } from '../draw.ts'
import type { View } from '../mandelbrot.ts'
import { byId, contextOf } from './dom.ts'

const home = { x: -0.65, y: 0, step: 0.0046 }
const arrows: Record<string, number[] | undefined> = {
  ArrowLeft: [1, 0],
  ArrowRight: [-1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
}

const palette = Uint32Array.from({ length: 2001 }, (_, count) => {
  const glow = Math.min(1, 0.12 + count / 22)
  const [red, green, blue] = [3.6, 2.5, 5].map((phase) => glow * (140 + 115 * Math.cos(phase + Math.sqrt(count) * 0.6)))
  return (255 << 24) | (blue << 16) | (green << 8) | red
})

/** Gives a function that draws again with new code. `onDrawn` hears of each view. */
export function startExplorer(
  first: typeof drawInKal,
  onDrawn: (view: View) => void,
): (draw: typeof drawInKal) => void {
  const canvas = byId<HTMLCanvasElement>('fractal')
  const { width, height } = canvas
  const image = new ImageData(width, height)
  const [colours, counts] = [new Uint32Array(image.data.buffer), new Uint16Array(width * height)]
  let [draw, centre, frame] = [first, home, 0]

  function paint(): void {
    const { x, y, step } = centre
    const zoom = home.step / step
    const limit = Math.min(2000, Math.round(256 + 60 * Math.max(0, Math.log2(zoom))))
    const view = { width, height, left: x - (step * width) / 2, top: y - (step * height) / 2, step, limit }
    draw(view, counts)
    for (let at = 0; at < counts.length; at++) colours[at] = counts[at] < limit ? palette[counts[at]] : 0xff140c0c
    contextOf(canvas).putImageData(image, 0, 0)
    byId('zoom').textContent = `${zoom.toLocaleString('en', { notation: 'compact' })}×`
    onDrawn(view)
  }

  function moveTo(place: typeof home): void {
    centre = place
    cancelAnimationFrame(frame)
    frame = requestAnimationFrame(paint)
  }

  const scale = (): number => width / canvas.clientWidth
  const pan = (dx: number, dy: number): void =>
    moveTo({ ...centre, x: centre.x - dx * centre.step, y: centre.y - dy * centre.step })

  /** The point under the pointer stays where it is. */
  function zoomBy(factor: number, at?: MouseEvent): void {
    const step = Math.min(Math.max(centre.step / factor, 1e-15), 2 * home.step)
    const [dx, dy] = at ? [at.offsetX * scale() - width / 2, at.offsetY * scale() - height / 2] : [0, 0]
    moveTo({ x: centre.x + dx * (centre.step - step), y: centre.y + dy * (centre.step - step), step })
  }

  let last: PointerEvent | undefined
  canvas.addEventListener('pointerdown', (event) => canvas.setPointerCapture((last = event).pointerId))
  canvas.addEventListener('lostpointercapture', () => (last = undefined))
  canvas.addEventListener('pointermove', (event) => {
    if (event.pointerId !== last?.pointerId) return
    pan((event.clientX - last.clientX) * scale(), (event.clientY - last.clientY) * scale())
    last = event
  })
  canvas.addEventListener('wheel', (event) => (event.preventDefault(), zoomBy(2 ** (-event.deltaY / 300), event)), {
    passive: false,
  })
  canvas.addEventListener('dblclick', (event) => zoomBy(3, event))
  canvas.addEventListener('keydown', (event) => {
    const direction = arrows[event.key]
    if (!direction) return
    event.preventDefault()
    pan(40 * direction[0], 40 * direction[1])
  })
  byId('zoom-in').addEventListener('click', () => zoomBy(2))
  byId('zoom-out').addEventListener('click', () => zoomBy(0.5))
  byId('reset').addEventListener('click', () => moveTo(home))
  moveTo(home)
  return (next) => {
    draw = next
    moveTo(centre)
  }
}
