// Times the native addon on the dev server. A request holds a few bounded numbers, and never code.
import type { Plugin, RunnableDevEnvironment } from 'vite'
import { timed } from './mandelbrot.ts'
import type { View } from './mandelbrot.ts'

const bounds: Record<keyof View, [least: number, most: number, isWhole?: true]> = {
  width: [1, 1024, true],
  height: [1, 1024, true],
  left: [-1000, 1000],
  top: [-1000, 1000],
  step: [0, 10],
  limit: [1, 2000, true],
}

function viewFrom(query: URLSearchParams): View | undefined {
  const entries = Object.entries(bounds).map(([name, [least, most, isWhole]]) => {
    const value = Number(query.get(name) || NaN)
    return [name, value >= least && value <= most && (!isWhole || Number.isInteger(value)) ? value : undefined]
  })
  return entries.every(([, value]) => value !== undefined) ? (Object.fromEntries(entries) as View) : undefined
}

export function timingEndpoint(): Plugin {
  return {
    name: 'timing-endpoint',
    configureServer(server) {
      // GET only: Node bounds the headers, and no body is read.
      server.middlewares.use('/native-timing', (request, response, next) => {
        const view =
          request.method === 'GET' ? viewFrom(new URL(request.url ?? '', 'http://localhost').searchParams) : undefined
        if (!view) return void response.writeHead(400, { connection: 'close' }).end('GET a view within the bounds')
        const { runner } = server.environments.ssr as RunnableDevEnvironment
        runner
          .import<typeof import('./draw.ts')>('/draw.ts')
          .then(({ drawInKal }) => {
            const out = new Uint16Array(view.width * view.height).fill(0)
            const [one, all] = [1, undefined].map((threads) => timed(() => drawInKal(view, out, threads))[1])
            response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ one, all }))
          })
          .catch(next)
      })
    },
  }
}
