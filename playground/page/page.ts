/// <reference types="vite/client" />

import { drawInKal } from '../draw.ts'
import { blur } from '../examples/blur.kal'
import { timeView } from './chart.ts'
import { startCode } from './code.ts'
import { startExplorer } from './explorer.ts'
import { startFilter } from './filter.ts'
import { listings } from './listings.ts'

const redraw = startExplorer(drawInKal, timeView)
const refilter = startFilter(blur)
const showCode = startCode(listings)

if (import.meta.hot) {
  import.meta.hot.accept('../draw.ts', (module) => module && redraw(module.drawInKal))
  import.meta.hot.accept('../examples/blur.kal', (module) => module && refilter(module.blur))
  import.meta.hot.accept('./listings.ts', (module) => module && showCode(module.listings))
}
