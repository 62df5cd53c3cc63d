import kaleidoscope from 'unplugin-kaleidoscope/vite'
import { defineConfig } from 'vite'
import { timingEndpoint } from './timing-endpoint.ts'

export default defineConfig({
  plugins: [kaleidoscope(), timingEndpoint()],
  server: { host: '127.0.0.1' },
})
