import type { View } from '../mandelbrot.ts'
import { byId, make } from './dom.ts'

const labels = ['JavaScript', 'WebAssembly, in this browser', 'Native, one thread', 'Native, all cores']
const rows = labels.map((label) => {
  const [row, value, bar] = [make('div', '', 'row'), make('span', '…'), make('i')]
  bar.style.width = '0'
  row.append(make('span', label), value, bar)
  byId('chart').append(row)
  return { value, bar }
})

let worker: Worker | undefined
let timer: ReturnType<typeof setTimeout> | undefined

/** The addon runs on the dev server, so a built page has no times for it. */
async function nativeTimes(view: View): Promise<number[]> {
  const query = new URLSearchParams(Object.entries(view).map(([name, value]) => [name, String(value)]))
  const response = import.meta.env.DEV ? await fetch(`/native-timing?${query}`).catch(() => undefined) : undefined
  return response?.ok ? Object.values(await response.json()) : []
}

function show(times: number[]): void {
  rows.forEach(({ value, bar }, at) => {
    const time = times[at]
    value.textContent =
      time === undefined ? 'needs the dev server' : `${time.toFixed(1)} ms · ${(times[0] / time).toFixed(1)}×`
    bar.style.width = `${(100 * (time ?? 0)) / Math.max(...times)}%`
  })
}

/** Times a view once it has stayed still. A new worker each time also picks up edited code. */
export function timeView(view: View): void {
  clearTimeout(timer)
  worker?.terminate()
  timer = setTimeout(() => {
    const mine = (worker = new Worker(new URL('./timer.worker.ts', import.meta.url), { type: 'module' }))
    mine.addEventListener('message', async ({ data }: MessageEvent<number[]>) => {
      const native = await nativeTimes(view)
      if (worker === mine) show([...data, ...native])
    })
    mine.postMessage(view)
  }, 250)
}
